/* Conway's Life on a torus of tiles, one a rank. Each step swaps the tiles' edges, and a glider
 * crosses them until it is back where it began.
 *
 *     scivia cc examples/mpi/halo.c -o halo
 *     scivia run examples/ring.yaml -- ./halo
 */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

/* A tile's side, and the same with a halo of its neighbours' cells all round. */
enum { N = 6, WIDE = N + 2 };
typedef char Tile[WIDE][WIDE];

static void swap_edges(Tile tile, MPI_Comm torus, MPI_Datatype column) {
    int before, after;
    MPI_Cart_shift(torus, 1, 1, &before, &after);
    MPI_Sendrecv(&tile[1][N], 1, column, after, 0, &tile[1][0], 1, column, before, 0, torus,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(&tile[1][1], 1, column, before, 0, &tile[1][N + 1], 1, column, after, 0, torus,
                 MPI_STATUS_IGNORE);
    /* The rows go second, and so carry the corners. */
    MPI_Cart_shift(torus, 0, 1, &before, &after);
    MPI_Sendrecv(tile[N], WIDE, MPI_CHAR, after, 0, tile[0], WIDE, MPI_CHAR, before, 0, torus,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(tile[1], WIDE, MPI_CHAR, before, 0, tile[N + 1], WIDE, MPI_CHAR, after, 0, torus,
                 MPI_STATUS_IGNORE);
}

/* Tells how many cells then differ from the start. */
static int step(Tile tile, Tile start) {
    Tile old;
    int differing = 0;
    memcpy(old, tile, sizeof old);
    for (int y = 1; y <= N; y++) {
        for (int x = 1; x <= N; x++) {
            int block = 0;
            for (int i = 0; i < 9; i++) block += old[y + i / 3 - 1][x + i % 3 - 1];
            tile[y][x] = block == 3 || (block == 4 && old[y][x]);
            differing += tile[y][x] != start[y][x];
        }
    }
    return differing;
}

int main(int argc, char **argv) {
    int rank, size, tiles[2] = {0, 0}, steps = 0, differing;
    MPI_Comm torus;
    MPI_Datatype column;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Dims_create(size, 2, tiles);
    MPI_Cart_create(MPI_COMM_WORLD, 2, tiles, (int[]){1, 1}, 1, &torus);
    MPI_Comm_rank(torus, &rank);
    MPI_Type_vector(N, 1, WIDE, MPI_CHAR, &column);
    MPI_Type_commit(&column);

    Tile start = {{0}}, tile;
    if (rank == 0) start[1][2] = start[2][3] = start[3][1] = start[3][2] = start[3][3] = 1;
    memcpy(tile, start, sizeof tile);
    int limit = 4 * N * size;
    do {
        swap_edges(tile, torus, column);
        differing = step(tile, start);
        MPI_Allreduce(MPI_IN_PLACE, &differing, 1, MPI_INT, MPI_SUM, torus);
    } while (++steps < limit && differing > 0);

    if (rank == 0)
        printf("on %d by %d tiles the glider is %s after %d steps\n", tiles[0], tiles[1],
               differing ? "lost" : "home", steps);
    MPI_Finalize();
    return 0;
}
