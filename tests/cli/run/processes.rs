//! What a process is given, and what is refused before any starts.

use std::process::Command;

use super::{ROOT, assert_has, program, script_command};
use crate::workspace::{SCIVIA, Workspace};

#[test]
fn ranks_are_dealt_to_nodes_in_turn_and_know_their_names() {
    let here = Workspace::new();
    here.write(
        "who.c",
        r#"
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(void) {
    char name[16];
    struct addrinfo *found;
    gethostname(name, sizeof name);
    printf("%s/%s %s\n", getenv("SCIVIA_RANK"), getenv("SCIVIA_SIZE"), name);
    return gethostbyname("node3")->h_addr[0] != 127 || getaddrinfo(name, NULL, NULL, &found);
}"#,
    );
    here.scivia("cc who.c -o who").exits(0);
    let outcome = here.scivia("run ring.yaml -n 5 -- ./who").exits(0);
    assert_eq!(outcome.stdout, "0/5 node0\n1/5 node1\n2/5 node2\n3/5 node3\n4/5 node0\n");
    assert_eq!(outcome.stderr, "");
}

#[test]
fn a_switch_gets_no_rank_and_a_program_runs_across_it() {
    let here = Workspace::new();
    here.scivia(&format!("cc {ROOT}/examples/c/pingpong.c -o pingpong")).exits(0);
    let script = "echo $SCIVIA_RANK $HOSTNAME $SCIVIA_HOSTS; exec ./pingpong";
    let line = ["run", "switched.yaml", "--", "sh", "-c", script];
    let outcome = here.run(Command::new(SCIVIA).args(line), "").exits(0);
    let places = String::from_iter((0..4).map(|rank| format!("{rank} node{rank} 0,1,2,3\n")));
    assert_eq!(outcome.stdout, places + "20 round trips\n");
}

#[test]
fn ranks_may_need_more_descriptors_than_the_soft_limit_and_keep_that_limit() {
    let script = format!("ulimit -Sn; exec '{}' timeout", program("time"));
    let limited = |limit: &str| {
        let (inner, mut shell) = (script_command("-n 2", &script), Command::new("sh"));
        shell.args(["-c", &format!("ulimit {limit} && exec \"$@\""), "sh"]);
        Workspace::new().run(shell.arg(inner.get_program()).args(inner.get_args()), "")
    };
    assert_eq!(limited("-Sn 11").exits(0).stdout, "11\n11\n");
    assert_has(&limited("-n 11").stderr, "raise `ulimit -Hn`");
}

#[test]
fn the_stack_does_not_move_within_its_page_with_the_environment() {
    let here = Workspace::new();
    here.write(
        "place.c",
        r#"
#include <stdio.h>
#include <sys/personality.h>
int main(void) {
    char on_the_stack;
    /* A container may forbid fixed addresses. */
    int is_fixed = personality(-1) & ADDR_NO_RANDOMIZE;
    printf("%lx\n", is_fixed ? (unsigned long)&on_the_stack % 4096 : 0);
}"#,
    );
    here.scivia("cc place.c -o place").exits(0);
    let place = |program: &str, variables: usize| {
        let (model, mut command) = (script_command("-n 1", ""), Command::new(SCIVIA));
        command.args(model.get_args().take_while(|&word| word != "sh")).arg(program);
        command.envs((0..variables).map(|n| (format!("EXTRA{n}"), "x".repeat(77))));
        here.run(&mut command, "").exits(0).stdout
    };
    let first = place("./place", 0);
    assert_eq!([place("./place", 1), place("././././././place", 50)], [first.clone(), first]);
}

#[test]
fn rank_0_has_the_input_and_every_node_a_rank() {
    let mut command = script_command("", "echo $SCIVIA_RANK $(cat); echo aside >&2");
    let outcome = Workspace::new().run(&mut command, "typed").exits(0);
    let mut lines: Vec<&str> = outcome.stdout.lines().collect();
    lines.sort();
    assert_eq!(lines, ["0 typed", "1", "2", "3"]);
    assert_eq!(outcome.stderr, "aside\n".repeat(4));
}

#[test]
fn the_json_report_is_alone_on_standard_output() {
    let outcome = Workspace::new()
        .script("-n 2 --json --cut x0@1e9", "echo hello; exit $SCIVIA_RANK")
        .exits(1);
    let report = outcome.json();
    assert_eq!(outcome.stderr, "hello\nhello\n");
    assert_eq!(report["ranks"][1]["ending"]["status"], 1);
    assert_eq!(report["problems"][0], "rank 1 on node 1 exited with status 1 at cycle 0");
    assert_eq!(report["notes"][0], "the run ended before cut x0 at cycle 1000000000");
}

#[test]
fn what_cannot_start_is_refused() {
    let here = Workspace::new();
    for (line, reason) in [
        ("-- ./absent", "no such executable file"),
        ("-- ./ring.yaml", "CONFIG and PROGRAM both name the same file"),
        ("-- no-such-program", "not on PATH"),
        ("-n 0 -- true", "cannot run 0 processes"),
        ("--kill 4@0 -- true", "there is no node 4"),
        ("", "<PROGRAM>"),
    ] {
        assert_has(&here.scivia(&format!("run ring.yaml {line}")).exits(2).stderr, reason);
    }
}
