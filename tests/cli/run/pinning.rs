//! Registered memory of real processes.

use crate::workspace::Workspace;

#[test]
fn heap_stack_and_static_memory_can_be_registered_and_become_private_again() {
    Workspace::new().play("", "pinning kinds").exits(0);
}

#[test]
fn the_card_goes_on_seeing_a_frame_that_was_unmapped() {
    Workspace::new().play("", "pinning stale").exits(0);
}

#[test]
fn a_send_that_rides_in_its_doorbell_carries_the_frames_bytes_too() {
    Workspace::new().play("", "pinning stale_short").exits(0);
}

#[test]
fn a_child_gets_its_own_copy_of_pinned_pages_and_still_shares_shared_ones() {
    Workspace::new().play("", "pinning forks").exits(0);
}

#[test]
fn other_threads_lose_no_write_to_a_page_that_is_being_pinned() {
    Workspace::new().play("", "pinning neighbours").exits(0);
}
