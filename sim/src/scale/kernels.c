/* The messages of three computations. Their arithmetic would take no simulated time, so it is left out. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STEPS = 4 };

static int ranks, tiles[2];
static long size;
static MPI_Comm grid;
static double *out, *in;

/* Makes room for so many parts of `total` over `shares` values, and gives a part's length. */
static int room(long total, long shares, int parts) {
    long length = (total + shares - 1) / shares;
    if (!out) out = calloc(length, parts * sizeof *out), in = calloc(length, parts * sizeof *in);
    if (!out || !in || length > 1 << 28) {
        fputs("its messages are too large at this size\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    return length;
}

static void halo(void) {
    MPI_Request requests[8], *next = requests;
    int longest = room(size, tiles[1], 4);
    for (int edge = 0; edge < 4; edge++) {
        int axis = edge / 2, length = (size + tiles[!axis] - 1) / tiles[!axis], from, to;
        if (tiles[axis] == 1) continue;
        MPI_Cart_shift(grid, axis, edge % 2 ? 1 : -1, &from, &to);
        MPI_Irecv(in + edge * longest, length, MPI_DOUBLE, from, edge, grid, next++);
        MPI_Isend(out + edge * longest, length, MPI_DOUBLE, to, edge, grid, next++);
    }
    MPI_Waitall(next - requests, requests, MPI_STATUSES_IGNORE);
}

static void allreduce(void) {
    room(1, 1, 1);
    MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, grid);
}

static void alltoall(void) {
    int length = 2 * room(size, (long)ranks * ranks, 2 * ranks);
    MPI_Alltoall(out, length, MPI_DOUBLE, in, length, MPI_DOUBLE, grid);
}

int main(int argc, char **argv) {
    void (*step)(void) = !strcmp(argv[1], "halo") ? halo : !strcmp(argv[1], "allreduce") ? allreduce : alltoall;
    int rank;
    size = atol(argv[2]);
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 2, tiles);
    MPI_Cart_create(MPI_COMM_WORLD, 2, tiles, (int[]){1, 1}, 0, &grid);
    MPI_Comm_rank(grid, &rank);

    /* The first step and barrier make the connections, and register the buffers. */
    step();
    MPI_Barrier(grid);
    MPI_Barrier(grid);
    double start = MPI_Wtime();
    for (int i = 0; i < STEPS; i++) step();
    double seconds = (MPI_Wtime() - start) / STEPS;

    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, grid);
    if (rank == 0) printf("overhead %.9f\n", seconds);
    return MPI_Finalize();
}
