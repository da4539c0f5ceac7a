/* The time of a message between the first and the last rank, for each size up to the argument.
 *
 *     scivia cc examples/mpi/latency.c -o latency
 *     scivia run examples/ring.yaml --set topology.ring=2 -- ./latency 65536
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int rank, last;

/* Half a round trip, in seconds. */
static double one_way(char *buffer, int bytes, int rounds) {
    double start = MPI_Wtime();
    for (int ball = 0; ball < 2 * rounds; ball++) {
        if ((ball % 2 == 0) == (rank == 0))
            MPI_Send(buffer, bytes, MPI_BYTE, last - rank, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(buffer, bytes, MPI_BYTE, last - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return (MPI_Wtime() - start) / (2 * rounds);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &last);
    long longest = argc > 1 ? atol(argv[1]) : 4096;
    char *buffer = calloc(longest, 1);
    if (--last == 0 || !buffer) {
        fprintf(stderr, "latency needs two ranks, and a size that fits in memory\n");
        MPI_Abort(MPI_COMM_WORLD, 2);
    }

    if (rank == 0) printf("%8s %12s %12s %8s\n", "bytes", "one way, ns", "ticks", "MB/s");
    for (long bytes = 8; bytes <= longest && (rank == 0 || rank == last); bytes *= 8) {
        /* The first round connects the two, and registers a long buffer. */
        one_way(buffer, bytes, 1);
        double seconds = one_way(buffer, bytes, bytes < 4096 ? 50 : 2);
        if (rank == 0)
            printf("%8ld %12.0f %12.1f %8.1f\n", bytes, seconds * 1e9, seconds / MPI_Wtick(),
                   bytes / seconds / 1e6);
    }
    MPI_Finalize();
    free(buffer);
    return 0;
}
