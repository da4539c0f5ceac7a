//! Runs that end badly.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use super::{assert_has, script_command};
use crate::workspace::Workspace;

#[test]
fn a_crash_is_named_and_the_peer_is_told() {
    let outcome = Workspace::new().play("", "time crash").exits(1);
    assert_eq!(outcome.stdout, "the peer has gone\n");
    assert_has(&outcome.stderr, "error: rank 1 on node 1 was killed by signal 6 (Aborted)");
}

#[test]
fn ranks_that_ignore_a_failure_are_stopped() {
    let outcome =
        Workspace::new().script("-n 2 --patience 1", "[ $SCIVIA_RANK = 0 ] && sleep 1000").exits(1);
    assert_has(&outcome.stderr, "stopped the 1 of 2 ranks that went on after the failure");
    assert_has(&outcome.stderr, "--patience 1");
}

#[test]
fn a_deadlock_says_who_waits() {
    let outcome = Workspace::new().play("", "time deadlock").exits(1);
    assert_eq!(outcome.stdout, "still in a buffer\n".repeat(2));
    for part in
        ["error: deadlock at cycle", "rank 0 on node 0 waits for", "rank 1 on node 1 waits for"]
    {
        assert_has(&outcome.stderr, part);
    }
}

#[test]
fn endless_retries_are_a_deadlock_unless_a_timeout_is_to_come() {
    let outcome = Workspace::new().play("--patience 1", "time unheard").exits(1);
    assert_has(&outcome.stderr, "nothing came of 256 tries, the limit of --patience 1;");
    assert!(!outcome.stderr.contains("a completion"), "it blames the callback: {}", outcome.stderr);
    assert_has(&outcome.stderr, "rank 0 on node 0 waits for a connection request for \"service\"");
    assert_has(&outcome.stderr, "rank 1 on node 1 waits for a listener for \"servise\" on node 0");
    Workspace::new().play("--patience 1", "time late").exits(0);
}

#[test]
fn a_program_may_retry_and_then_give_up() {
    Workspace::new().play("", "time askers").exits(0);
}

#[test]
fn endless_polling_is_a_deadlock() {
    for line in ["time pollers", "time suitors"] {
        let outcome = Workspace::new().play("--patience 1", line).exits(1);
        assert_has(&outcome.stderr, "polling for 2 simulated seconds, the limit of --patience 1;");
        assert_has(&outcome.stderr, "rank 1 on node 1 waits for a completion, which it polls for");
    }
}

#[test]
fn a_program_may_poll_and_then_act_and_each_poll_takes_its_time() {
    let here = Workspace::new();
    let cycles = |options, line| here.play(options, line).exits(0).json()["cycles"].as_u64();
    let quick = cycles("--json --patience 0", "COMPUTE=0 POLLS=200000 time quitters");
    assert_eq!(quick.unwrap() / 1024 / 1000, 200);
    assert_eq!(quick, cycles("--json", "COMPUTE=4 POLLS=200000 time quitters"));
}

/// A terminal signals the whole group. One rank dies of it, and the other exits with a status.
#[test]
fn an_interruption_blames_no_rank() {
    let here = Workspace::new();
    let script = "[ $SCIVIA_RANK = 0 ] && trap 'exit 130' INT; echo; while :; do sleep 0.1; done";
    let mut command = script_command("-n 2", script);
    command.current_dir(here.path(".")).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut run = command.process_group(0).spawn().unwrap();
    run.stdout.as_mut().unwrap().read_exact(&mut [0; 2]).unwrap();
    let pid = run.id() as i32;
    // SAFETY: it only sends signals, to a child that has not been reaped, and to its own group.
    let signal = |to, signal| unsafe { libc::kill(to, signal) };
    // Held back, so that it finds the ranks ended.
    signal(pid, libc::SIGSTOP);
    signal(-pid, libc::SIGINT);
    std::thread::sleep(std::time::Duration::from_millis(300));
    signal(pid, libc::SIGCONT);
    let message = String::from_utf8(run.wait_with_output().unwrap().stderr).unwrap();
    assert!(message.starts_with("error: interrupted") && message.lines().count() == 1, "{message}");
}

#[test]
fn a_reset_flushes_what_was_posted_and_leaves_it_to_be_released() {
    for line in ["resets polling", "resets waiting", "resets notified"] {
        Workspace::new().play("--reset 1@20000", line).exits(0);
    }
}

#[test]
fn a_killed_node_takes_its_processes_along() {
    let outcome = Workspace::new().play("--kill 1@100000", "time victims").exits(1);
    assert_eq!(outcome.stdout, "rank 0 has lost its connection\n");
    assert_eq!(outcome.stderr, "error: rank 1 on node 1 died with its node at cycle 100000\n");
}

#[test]
fn processes_outlive_a_reset_and_can_connect_again() {
    let outcome = Workspace::new().play("--reset 1@100000", "AGAIN=1 time victims").exits(0);
    for part in ["rank 0 has lost its", "rank 1 has lost its", "rank 0, again, round 2"] {
        assert_has(&outcome.stdout, part);
    }
}

/// Every descendant holds standard output, so it ends only when all are gone.
#[test]
fn no_descendant_outlives_a_run_however_that_ends() {
    let here = Workspace::new();
    let daemon = "(setsid sleep 1000 &)";
    here.script("-n 2", daemon).exits(0);
    for (signal, status, message) in
        [(libc::SIGINT, Some(1), "interrupted"), (libc::SIGKILL, None, "")]
    {
        let mut command =
            script_command("-n 1", &format!("{daemon}; echo $SCIVIA_SEAT; sleep 1000"));
        command.current_dir(here.path(".")).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut run = command.spawn().unwrap();
        let (mut output, mut seat) = (BufReader::new(run.stdout.take().unwrap()), String::new());
        output.read_line(&mut seat).unwrap();
        assert_has(&seat, "socket");
        // SAFETY: it only sends a signal, to a child that has not been reaped.
        unsafe { libc::kill(run.id() as i32, signal) };
        assert_eq!(output.read(&mut [0]).unwrap(), 0);
        let ended = run.wait_with_output().unwrap();
        assert_eq!(ended.status.code(), status);
        assert_has(&String::from_utf8_lossy(&ended.stderr), message);
    }
}
