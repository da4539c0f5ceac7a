/* The rate of a stream of messages from the first rank to the last. The argument is their size.
 *
 *     scivia cc examples/mpi/bandwidth.c -o bandwidth
 *     SCIVIA_MPI_STATS=1 scivia run examples/ring.yaml --set topology.ring=2 -- ./bandwidth 1048576
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGES = 4 };

static int rank, last;

/* Seconds until the receiver has said that all are there. */
static double stream(char *buffer, int bytes, int messages) {
    double start = MPI_Wtime();
    for (int i = 0; i < messages; i++) {
        if (rank == 0) MPI_Send(buffer, bytes, MPI_BYTE, last, 0, MPI_COMM_WORLD);
        if (rank == last) MPI_Recv(buffer, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (rank == last) MPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    if (rank == 0) MPI_Recv(NULL, 0, MPI_BYTE, last, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Wtime() - start;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &last);
    int bytes = argc > 1 ? atoi(argv[1]) : 65536;
    char *buffer = calloc(bytes, 1);
    if (--last == 0 || !buffer) {
        fprintf(stderr, "bandwidth needs two ranks, and a size that fits in memory\n");
        MPI_Abort(MPI_COMM_WORLD, 2);
    }

    /* The first message connects the two, and leaves the buffer registered. */
    stream(buffer, bytes, 1);
    double rate = (double)MESSAGES * bytes / stream(buffer, bytes, MESSAGES);
    if (rank == 0) printf("%.1f MB/s, or %.3f bytes a tick\n", rate / 1e6, rate * MPI_Wtick());
    MPI_Finalize();
    free(buffer);
    return 0;
}
