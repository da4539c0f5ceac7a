/* Sends, receives, probes and requests. */
#include "suite.h"

enum { LONG = 17000 };
static unsigned char out[LONG], in[LONG + 8];

static void every_length_goes_round_whole(void) {
    static const int lengths[] = {0, 1, 8, 9, 1976, 1977, 8193, LONG};
    for (int i = 0; i < COUNT(lengths); i++) {
        MPI_Status status;
        fill(out, lengths[i], rank + i);
        memset(in, 0, sizeof in);
        MPI_Sendrecv(out, lengths[i], MPI_BYTE, next, i, in + 3, LONG, MPI_BYTE, previous, i, WORLD,
                     &status);
        EQUAL(count_of(&status, MPI_BYTE), lengths[i]);
        EQUAL(intact(in + 3, LONG, previous + i), lengths[i]);
        EXPECT(status.MPI_SOURCE == previous && status.MPI_TAG == i && in[2] == 0);
    }
}

typedef int Blocking(const void *, int, MPI_Datatype, int, int, MPI_Comm);
typedef int Starting(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

static void every_mode_delivers(void) {
    static Blocking *const blocking[] = {MPI_Send, MPI_Bsend, MPI_Ssend, MPI_Rsend};
    static Starting *const immediate[] = {MPI_Isend, MPI_Ibsend, MPI_Issend, MPI_Irsend};
    static Starting *const persistent[] = {MPI_Send_init, MPI_Bsend_init, MPI_Ssend_init,
                                           MPI_Rsend_init};
    static char attached[4 * (sizeof(int) + MPI_BSEND_OVERHEAD)];
    MPI_Buffer_attach(attached, sizeof attached);
    for (int mode = 0; mode < 4; mode++) {
        int got[4], value = 10 * rank;
        MPI_Request receives[4], send;
        for (int i = 0; i < 4; i++) MPI_Irecv(&got[i], 1, MPI_INT, previous, 0, WORLD, &receives[i]);
        MPI_Barrier(WORLD);
        blocking[mode](&value, 1, MPI_INT, next, 0, WORLD);
        value++;
        immediate[mode](&value, 1, MPI_INT, next, 0, WORLD, &send);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
        EXPECT(send == MPI_REQUEST_NULL);
        persistent[mode](&value, 1, MPI_INT, next, 0, WORLD, &send);
        for (int round = 0; round < 2; round++) {
            value++;
            MPI_Start(&send);
            MPI_Wait(&send, MPI_STATUS_IGNORE);
        }
        MPI_Request_free(&send);
        MPI_Waitall(4, receives, MPI_STATUSES_IGNORE);
        for (int i = 0; i < 4; i++) EQUAL(got[i], 10 * previous + i);
    }
    void *address;
    int bytes;
    MPI_Buffer_detach(&address, &bytes);
    EXPECT(address == attached && bytes == sizeof attached);
}

static void a_buffered_send_needs_no_receive_and_a_synchronous_one_does(void) {
    static char attached[LONG + MPI_BSEND_OVERHEAD];
    MPI_Request request;
    int flag, bytes;
    void *address;
    if (rank == 0) {
        MPI_Buffer_attach(attached, sizeof attached);
        fill(out, LONG, 5);
        MPI_Bsend(out, LONG, MPI_BYTE, last, 1, WORLD);
        memset(out, 0, LONG);
        MPI_Issend(NULL, 0, MPI_INT, last, 2, WORLD, &request);
        cue(last), await(last);
        MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
        EQUAL(flag, 0);
        cue(last);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Buffer_detach(&address, &bytes);
    } else if (rank == last) {
        await(0), cue(0), await(0);
        MPI_Recv(NULL, 0, MPI_INT, 0, 2, WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(in, LONG, MPI_BYTE, 0, 1, WORLD, MPI_STATUS_IGNORE);
        EQUAL(intact(in, LONG, 5), LONG);
    }
}

static void no_message_overtakes_another_whatever_their_lengths(void) {
    static const int lengths[] = {9000, 4, 3000, 0};
    MPI_Request sends[COUNT(lengths)];
    for (int i = 0; i < COUNT(lengths); i++)
        MPI_Isend(out, lengths[i], MPI_BYTE, 0, 40 - i, WORLD, &sends[i]);
    int *seen = calloc(size, sizeof *seen);
    for (int left = COUNT(lengths) * size; rank == 0 && left > 0; left--) {
        MPI_Status probed, status;
        int flag = 0;
        if (left % 2) MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &probed);
        while (left % 2 == 0 && !flag) MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &flag, &probed);
        MPI_Recv(in, LONG, MPI_BYTE, probed.MPI_SOURCE, MPI_ANY_TAG, WORLD, &status);
        int i = seen[status.MPI_SOURCE]++;
        EXPECT(probed.MPI_TAG == 40 - i && status.MPI_TAG == 40 - i);
        EXPECT(count_of(&probed, MPI_BYTE) == lengths[i] && count_of(&status, MPI_BYTE) == lengths[i]);
    }
    free(seen);
    MPI_Waitall(COUNT(sends), sends, MPI_STATUSES_IGNORE);
}

static void each_way_of_completing_reports_its_requests(void) {
    int got[4], index, flag, done, indices[4];
    MPI_Request requests[4];
    MPI_Status statuses[4];
    for (int i = 0; i < 4; i++) MPI_Recv_init(&got[i], 1, MPI_INT, previous, i, WORLD, &requests[i]);
    MPI_Waitany(4, requests, &index, statuses);
    EXPECT(index == MPI_UNDEFINED && statuses[0].MPI_TAG == MPI_ANY_TAG);
    MPI_Waitsome(4, requests, &done, indices, statuses);
    EQUAL(done, MPI_UNDEFINED);
    MPI_Startall(4, requests);
    MPI_Testany(4, requests, &index, &flag, statuses);
    EXPECT(!flag && index == MPI_UNDEFINED);
    MPI_Testsome(4, requests, &done, indices, statuses);
    EQUAL(done, 0);
    MPI_Barrier(WORLD);

    MPI_Send(&rank, 1, MPI_INT, next, 2, WORLD);
    MPI_Waitany(4, requests, &index, statuses);
    EXPECT(index == 2 && got[2] == previous && statuses[0].MPI_TAG == 2);
    MPI_Testall(4, requests, &flag, statuses);
    EQUAL(flag, 0);
    MPI_Barrier(WORLD);

    MPI_Send(&rank, 1, MPI_INT, next, 3, WORLD);
    MPI_Waitsome(4, requests, &done, indices, statuses);
    EXPECT(done == 1 && indices[0] == 3 && statuses[0].MPI_TAG == 3);
    MPI_Barrier(WORLD);

    for (int tag = 0; tag < 2; tag++) MPI_Send(&rank, 1, MPI_INT, next, tag, WORLD);
    while (!flag) MPI_Testall(4, requests, &flag, statuses);
    EXPECT(statuses[1].MPI_TAG == 1 && statuses[2].MPI_TAG == MPI_ANY_TAG && got[1] == previous);
    for (int i = 0; i < 4; i++) MPI_Request_free(&requests[i]);
    MPI_Testany(4, requests, &index, &flag, statuses);
    EXPECT(flag && index == MPI_UNDEFINED);
}

static void a_rank_may_talk_to_itself_and_to_nobody(void) {
    MPI_Status status;
    int flag, value = rank;
    fill(out, LONG, 9);
    MPI_Sendrecv(out, LONG, MPI_BYTE, 0, 0, in, LONG, MPI_BYTE, 0, 0, MPI_COMM_SELF, &status);
    EXPECT(intact(in, LONG, 9) == LONG && status.MPI_SOURCE == 0);
    MPI_Sendrecv_replace(&value, 1, MPI_INT, rank == last ? MPI_PROC_NULL : next, 0,
                         rank == 0 ? MPI_PROC_NULL : previous, 0, WORLD, &status);
    EQUAL(value, rank == 0 ? 0 : previous);
    if (rank == 0) EXPECT(status.MPI_SOURCE == MPI_PROC_NULL && count_of(&status, MPI_INT) == 0);
    MPI_Iprobe(MPI_PROC_NULL, 3, WORLD, &flag, &status);
    EXPECT(flag && status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG);
}

static void a_cancelled_receive_takes_nothing_and_a_freed_send_still_goes(void) {
    MPI_Request request;
    MPI_Status status;
    int cancelled, value = -1;
    MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 6, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    EXPECT(cancelled);
    MPI_Barrier(WORLD);
    fill(out, 9000, rank);
    MPI_Isend(out, 9000, MPI_BYTE, next, 6, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Recv(in, 9000, MPI_BYTE, MPI_ANY_SOURCE, 6, WORLD, &status);
    MPI_Test_cancelled(&status, &cancelled);
    EXPECT(!cancelled && value == -1 && intact(in, 9000, previous) == 9000);
}

int main(void) {
    RUN(every_length_goes_round_whole, every_mode_delivers,
        a_buffered_send_needs_no_receive_and_a_synchronous_one_does,
        no_message_overtakes_another_whatever_their_lengths,
        each_way_of_completing_reports_its_requests, a_rank_may_talk_to_itself_and_to_nobody,
        a_cancelled_receive_takes_nothing_and_a_freed_send_still_goes);
}
