/* Ways to wait, and to go wrong. Each is for two ranks. */
#include "scenario.h"

#include <sys/personality.h>

static void *rally(void *service) {
    line *l = open_line(service);
    const char *pause = getenv("COMPUTE");
    for (int round = 0; round < 3; round++) {
        VIP_DESCRIPTOR *done;
        if (RANK == 0) send_nothing(l);
        if (round % 2) CHECK(await(l, 1));
        else while (VipRecvDone(l->vi, &done) == VIP_NOT_DONE) continue;
        expect_letter(l);
        printf("rank %d, %s, round %d\n", RANK, (char *)service, round);
        fflush(stdout);
        if (pause) compute(atoi(pause) * (1 + RANK));
        if (RANK == 1) send_nothing(l);
    }
    return NULL;
}

static void threads(void) {
    char on_the_stack;
    /* A container may forbid fixed addresses. */
    if (personality(personality(-1) | ADDR_NO_RANDOMIZE) != -1) printf("%p\n", &on_the_stack);
    pthread_t second;
    pthread_create(&second, NULL, rally, "second");
    pthread_join(second, NULL);
    rally("first");
}

static void timeout(void) {
    line *l = open_line("timeout");
    if (RANK == 0) {
        EXPECT(await(l, 60000) == VIP_TIMEOUT);
        send_nothing(l);
    } else {
        CHECK(await(l, 61000));
    }
}

/* Rank 1 sleeps beyond rank 0's timeout in real time, and then on a pipe until that has come. */
static void sleepers(void) {
    line *l = open_line("sleepers");
    if (RANK == 0) {
        CHECK(await(l, 50));
        expect_letter(l);
        EXPECT(await(l, 1) == VIP_TIMEOUT);
        EXPECT(fclose(fopen("fifo", "w")) == 0);
    } else {
        usleep(100 * 1000);
        send_nothing(l);
        EXPECT(fgetc(fopen("fifo", "r")) == EOF);
    }
}

static void spinners(void) {
    line *l = open_line("spinners");
    volatile char *flag = l->letter;
    char *ball = l->letter + 32;
    for (char round = 1; round <= 20; round++) {
        *ball = round;
        if (RANK == 0) send_bytes(l, ball, 1, l->handle);
        while (*flag != round) continue;
        CHECK(await(l, 1));
        post_receive(l, l->letter, 1, l->handle);
        if (RANK == 1) send_bytes(l, ball, 1, l->handle);
    }
}

static void *listen_for_ever(void *l) { return (void *)(long)await(l, VIP_INFINITE); }

static void deadlock(void) {
    line *l = open_line("deadlock");
    pthread_t listener;
    puts("still in a buffer");
    pthread_create(&listener, NULL, listen_for_ever, l);
    pthread_join(listener, NULL);
}

static void ignore_error(void *context, VIP_ERROR_DESCRIPTOR *error) { (void)context, (void)error; }

static void unheard(void) {
    CHECK(VipErrorCallback(nic, NULL, ignore_error));
    open_line(RANK == 0 ? "service" : "servise");
}

/* Rank 0 asks 300 times for a listener that never comes, and carries on alone. */
static void askers(void) {
    VIP_VI_HANDLE vi = create_vi();
    VIP_VI_ATTRIBUTES theirs;
    address other = address_of("node1", "nobody");
    for (int i = 0; RANK == 0 && i < 300; i++)
        EXPECT(VipConnectRequest(vi, &other.net, &other.net, 1000, &theirs) == VIP_NO_MATCH);
}

static int poll_for_letter(line *l) {
    VIP_DESCRIPTOR *done;
    return VipRecvDone(l->vi, &done) != VIP_NOT_DONE;
}

static void pollers(void) {
    for (line *l = open_line("pollers"); !poll_for_letter(l);) continue;
}

/* Each polls for a peer that never asks. */
static void suitors(void) {
    VIP_VI_HANDLE vi = create_vi();
    VIP_VI_ATTRIBUTES theirs;
    address other = address_of("node2", "nobody");
    CHECK(VipConnectPeerRequest(vi, &other.net, &other.net, VIP_INFINITE));
    while (VipConnectPeerDone(vi, &theirs) == VIP_NOT_DONE) continue;
}

/* Rank 0 sends after POLLS polls, and rank 1 polls until then. Towards the end rank 0 may COMPUTE
 * between polls, for longer in all than the clock waits for a silent thread. */
static void quitters(void) {
    line *l = open_line("quitters");
    long polls = atol(getenv("POLLS"));
    for (long i = 0; RANK == 0 && i < polls; i++) {
        EXPECT(!poll_for_letter(l));
        if (i >= polls - 300 && getenv("COMPUTE")) compute(atoi(getenv("COMPUTE")));
    }
    if (RANK == 0) send_nothing(l);
    else while (!poll_for_letter(l)) continue;
}

/* Rank 0 listens only after a timeout that outlasts the retries that make a deadlock. */
static void late(void) {
    VIP_DESCRIPTOR *done;
    if (RANK == 0) EXPECT(VipRecvWait(create_vi(), 5, &done) == VIP_TIMEOUT);
    open_line("late");
}

static void crash(void) {
    line *l = open_line("crash");
    if (RANK == 1) abort();
    EXPECT(await(l, VIP_INFINITE) == VIP_DESCRIPTOR_ERROR);
    puts("the peer has gone");
}

/* A fault comes within the first millisecond. Rank 0 finds out by sending, if not before. */
static void victims(void) {
    line *l = open_line("victims");
    VIP_DESCRIPTOR *done;
    if (await(l, 1) == VIP_TIMEOUT && RANK == 0) {
        l->send = message(segment(l->letter, 0, l->handle));
        if (VipPostSend(l->vi, &l->send, l->handle) == VIP_SUCCESS)
            EXPECT(VipSendWait(l->vi, VIP_INFINITE, &done) == VIP_DESCRIPTOR_ERROR);
    }
    printf("rank %d has lost its connection\n", RANK);
    if (getenv("AGAIN")) {
        CHECK(VipCloseNic(nic));
        open_nic();
        rally("again");
    }
}

int main(int argc, char **argv) {
    const scenario all[] = {SCENARIO(threads),  SCENARIO(timeout), SCENARIO(sleepers), SCENARIO(spinners),
                            SCENARIO(deadlock), SCENARIO(crash),   SCENARIO(victims), SCENARIO(unheard),
                            SCENARIO(late),     SCENARIO(askers),  SCENARIO(pollers), SCENARIO(suitors),
                            SCENARIO(quitters)};
    return play(argv[argc - 1], all);
}
