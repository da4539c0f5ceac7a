//! Plays a faulty network to the scoreboard, which must name each fault.

use super::*;

const SIZE: usize = 16;
const PUSHES: [Op; 3] = [Op::Send, Op::RdmaWrite, Op::Store];
const CLEAN: Messages = Messages {
    sent: 3,
    delivered: 3,
    failed: 0,
    lost: 0,
    duplicated: 0,
    corrupted: 0,
    reordered: 0,
};

fn place(number: usize) -> u64 {
    0x100 * (number as u64 + 1)
}

fn payload(number: usize) -> Vec<u8> {
    (0..SIZE).map(|offset| (number * SIZE + offset) as u8).collect()
}

/// Three messages from node 0 to node 1, posted at cycle 0.
fn three(op: Op) -> Scoreboard {
    let mut board = Scoreboard::new(2, 4, 100);
    board.add_flow(0, 1);
    for number in 0..3 {
        board.posted(0, Message::new(op, place(number), payload(number), 0), 0);
    }
    board
}

/// Delivers these messages in this order, as a receiving node would.
fn deliver(op: Op, order: &[usize]) -> Scoreboard {
    let mut board = three(op);
    for (turn, &number) in order.iter().enumerate() {
        let buffer = if op == Op::Send { turn } else { number };
        let now = 2 * turn as u64;
        board.written(1, place(buffer), &payload(number), now);
        if op == Op::Send {
            board.received(0, SIZE, now + 1);
        }
    }
    board
}

/// The verdict, once the sender has been told that all went well.
fn verdict(mut board: Scoreboard) -> Messages {
    (0..3).for_each(|_| board.ended(0, true, 20));
    board.finish(30).messages
}

#[test]
fn an_empty_send_that_overtakes_a_write_is_found() {
    let mut board = Scoreboard::new(2, 4, 100);
    board.add_flow(0, 1);
    board.posted(0, Message::new(Op::RdmaWrite, place(0), payload(0), 0), 0);
    board.posted(0, Message::new(Op::Send, place(1), Vec::new(), 0), 0);
    board.received(0, 0, 1);
    board.written(1, place(0), &payload(0), 2);
    (0..2).for_each(|_| board.ended(0, true, 20));
    assert_eq!(board.finish(30).messages.reordered, 1);
}

#[test]
fn a_faithful_network_is_found_clean() {
    for op in PUSHES {
        assert_eq!(verdict(deliver(op, &[0, 1, 2])), CLEAN);
    }
}

#[test]
fn a_loss_shows_although_the_sender_saw_success() {
    for op in PUSHES {
        assert_eq!(verdict(deliver(op, &[0, 2])), Messages { delivered: 2, lost: 1, ..CLEAN });
    }
}

#[test]
fn a_duplicate_shows_even_when_it_rewrites_the_same_bytes() {
    let twice = deliver(Op::RdmaWrite, &[0, 1, 2, 1]);
    assert_eq!(verdict(twice), Messages { duplicated: 1, ..CLEAN });
    let crowding_out_the_last = deliver(Op::Send, &[0, 0, 1]);
    let expected = Messages { delivered: 2, lost: 1, duplicated: 1, ..CLEAN };
    assert_eq!(verdict(crowding_out_the_last), expected);
}

#[test]
fn a_second_receive_completion_is_a_duplicate() {
    let mut board = deliver(Op::Send, &[0, 1, 2]);
    board.received(0, SIZE, 12);
    assert_eq!(verdict(board), Messages { duplicated: 1, ..CLEAN });
}

#[test]
fn sends_that_come_in_order_but_into_the_wrong_buffers_are_corrupted() {
    let mut board = three(Op::Send);
    for (number, buffer) in [0, 2, 1].into_iter().enumerate() {
        board.written(1, place(buffer), &payload(number), 10);
        board.received(0, SIZE, 10);
    }
    assert_eq!(verdict(board), Messages { delivered: 1, corrupted: 2, ..CLEAN });
}

#[test]
fn success_at_the_sender_must_wait_for_the_bytes_but_not_for_the_receives_completion() {
    for (landed, corrupted) in [(SIZE - 1, 1), (SIZE, 0)] {
        let mut board = deliver(Op::Send, &[0, 1]);
        board.written(1, place(2), &payload(2)[..landed], 12);
        (0..3).for_each(|_| board.ended(0, true, 20));
        if landed < SIZE {
            board.written(1, place(2) + landed as u64, &payload(2)[landed..], 21);
        }
        board.received(0, SIZE, 22);
        let expected = Messages { delivered: 3 - corrupted, corrupted, ..CLEAN };
        assert_eq!(board.finish(30).messages, expected);
    }
}

#[test]
fn an_error_does_not_end_the_stall_of_the_messages_behind_it() {
    let mut board = three(Op::Send);
    [100, 200, 300].into_iter().for_each(|now| board.ended(0, false, now));
    assert_eq!(board.finish(900).longest_stall_cycles, 300);
}

#[test]
fn overtaking_shows() {
    for op in PUSHES {
        assert_eq!(verdict(deliver(op, &[0, 2, 1])), Messages { reordered: 1, ..CLEAN });
    }
}

#[test]
fn the_last_byte_of_an_rdma_write_must_land_last() {
    let mut board = deliver(Op::RdmaWrite, &[0, 1]);
    board.written(1, place(2) + 8, &payload(2)[8..], 12);
    board.written(1, place(2), &payload(2)[..8], 13);
    assert_eq!(verdict(board), Messages { reordered: 1, ..CLEAN });
}

#[test]
fn any_one_wrong_bit_shows() {
    for op in PUSHES {
        for bit in 0..8 * SIZE {
            let mut board = deliver(op, &[0, 1]);
            let mut bytes = payload(2);
            bytes[bit / 8] ^= 1 << (bit % 8);
            board.written(1, place(2), &bytes, 12);
            assert_eq!(verdict(board), Messages { delivered: 2, corrupted: 1, ..CLEAN });
        }
    }
}

#[test]
fn a_byte_beside_a_message_shows() {
    for address in [place(1) - 1, place(1) + SIZE as u64] {
        let mut board = deliver(Op::RdmaWrite, &[0, 1, 2]);
        board.written(1, address, &[0], 12);
        assert_eq!(verdict(board), Messages { corrupted: 1, ..CLEAN });
    }
}

#[test]
fn an_rdma_write_in_another_ones_place_is_corruption() {
    let mut board = deliver(Op::RdmaWrite, &[0]);
    board.written(1, place(1), &payload(2), 12);
    assert_eq!(verdict(board), Messages { delivered: 1, lost: 1, corrupted: 1, ..CLEAN });
}

#[test]
fn a_completion_ahead_of_its_data_or_of_the_wrong_length_is_corruption() {
    for (landed, length) in [(SIZE - 1, SIZE), (SIZE, SIZE - 1)] {
        let mut board = deliver(Op::Send, &[0, 1]);
        board.written(1, place(2), &payload(2)[..landed], 12);
        board.received(0, length, 13);
        assert_eq!(verdict(board), Messages { delivered: 2, corrupted: 1, ..CLEAN });
    }
}

#[test]
fn a_failed_message_may_take_effect_once_but_not_twice() {
    for (copies, duplicated) in [(0, 0), (1, 0), (2, 1)] {
        let mut board = deliver(Op::RdmaWrite, &[0, 1]);
        [true, true, false].into_iter().for_each(|ok| board.ended(0, ok, 20));
        for _ in 0..copies {
            board.written(1, place(2), &payload(2), 25);
        }
        let expected = Messages { delivered: 2, failed: 1, duplicated, ..CLEAN };
        assert_eq!(board.finish(30).messages, expected);
    }
}

#[test]
fn only_a_receiver_that_went_down_may_owe_a_completion_and_never_the_bytes() {
    for (went_down, landed, lost) in [(false, SIZE, 1), (true, SIZE - 1, 1), (true, SIZE, 0)] {
        let mut board = deliver(Op::Send, &[0, 1]);
        board.written(1, place(2), &payload(2)[..landed], 12);
        if went_down {
            board.went_down(1);
        }
        assert_eq!(verdict(board), Messages { delivered: 3 - lost, lost, ..CLEAN });
    }
}

#[test]
fn a_later_fault_excuses_no_completion_that_was_overdue() {
    let mut board = deliver(Op::Send, &[0, 1]);
    board.written(1, place(2), &payload(2), 12);
    (0..3).for_each(|_| board.ended(0, true, 20));
    board.settle(0, u64::MAX);
    board.went_down(1);
    assert_eq!(board.finish(30).messages, Messages { delivered: 2, lost: 1, ..CLEAN });
}

#[test]
fn a_buffer_is_free_once_both_ends_are_done_or_the_grace_has_passed() {
    let mut board = deliver(Op::RdmaWrite, &[0]);
    assert_eq!(board.settle(0, 15), 0);
    board.ended(0, true, 20);
    board.ended(0, true, 20);
    assert_eq!([board.settle(0, 119), board.settle(0, 120)], [1, 2]);
}

#[test]
fn a_send_arrives_with_its_completion_and_a_write_with_its_last_byte() {
    let latency = |op| deliver(op, &[0, 1, 2]).finish(30).latency_cycles.max;
    assert_eq!([latency(Op::Send), latency(Op::RdmaWrite)], [5, 4]);
}

#[test]
fn a_stall_counts_only_while_a_message_is_under_way() {
    let mut board = deliver(Op::RdmaWrite, &[0, 1, 2]);
    board.posted(0, Message::new(Op::RdmaWrite, place(3), payload(3), 500), 500);
    board.written(1, place(3), &payload(3)[..8], 530);
    board.written(1, place(3) + 8, &payload(3)[8..], 570);
    assert_eq!(board.finish(900).longest_stall_cycles, 40);
}

#[test]
fn pulled_bytes_count_only_in_the_sender_s_memory() {
    for op in [Op::RdmaRead, Op::Load] {
        for (node, expected) in
            [(0, CLEAN), (1, Messages { delivered: 0, lost: 3, corrupted: 3, ..CLEAN })]
        {
            let mut board = three(op);
            (0..3).for_each(|number| _ = board.written(node, place(number), &payload(number), 5));
            assert_eq!(verdict(board), expected);
        }
    }
}

#[test]
fn one_write_may_hold_neighbouring_stores() {
    let mut board = Scoreboard::new(2, 4, 100);
    board.add_flow(0, 1);
    for number in 0..3 {
        board.posted(0, Message::new(Op::Store, (number * SIZE) as u64, payload(number), 0), 0);
    }
    board.written(1, 0, &[payload(0), payload(1), payload(2)].concat(), 5);
    assert_eq!(verdict(board), CLEAN);
}

#[test]
fn an_atomic_must_write_its_sum_once_and_return_the_old_value() {
    let judge = |writes: &[u8], old: u8| {
        let mut board = Scoreboard::new(2, 4, 100);
        board.add_flow(0, 1);
        let mut atomic = Message::new(Op::Atomic, 8, vec![5], 0);
        atomic.old = vec![3];
        board.posted(0, atomic, 0);
        writes.iter().for_each(|&sum| _ = board.written(1, 8, &[sum], 5));
        board.locked(0, 0, &[old], 9);
        board.ended(0, true, 9);
        let Messages { delivered, lost, corrupted, .. } = board.finish(30).messages;
        [delivered, lost, corrupted]
    };
    assert_eq!(judge(&[5], 3), [1, 0, 0]);
    assert_eq!(judge(&[], 3), [0, 1, 0]);
    assert_eq!(judge(&[5, 7], 3), [0, 0, 1]);
    assert_eq!(judge(&[5], 5), [0, 0, 1]);
}

#[test]
fn a_write_may_land_before_an_earlier_receive_completes_but_not_before_its_data() {
    for (order, reordered) in [([0, 1], 0), ([1, 0], 1)] {
        let mut board = Scoreboard::new(2, 4, 100);
        board.add_flow(0, 1);
        for (number, op) in [Op::Send, Op::RdmaWrite].into_iter().enumerate() {
            board.posted(0, Message::new(op, place(number), payload(number), 0), 0);
        }
        order
            .into_iter()
            .for_each(|number| _ = board.written(1, place(number), &payload(number), 5));
        board.received(0, SIZE, 6);
        (0..2).for_each(|_| board.ended(0, true, 20));
        let report = board.finish(30);
        assert_eq!(report.messages.reordered, reordered);
        let named = "message 0 from node 0 to 1 (send, 16 bytes), of cycle 0, was reordered";
        assert_eq!(report.mishap.as_deref(), (reordered > 0).then_some(named));
    }
}
