/* Jobs that end badly, in the way that the argument names. */
#include <unistd.h>

#include "suite.h"

int main(int argc, char **argv) {
    const char *way = argc > 1 ? argv[1] : "";
    int two[2] = {0};
    if (!strcmp(way, "early")) MPI_Barrier(WORLD);
    if (!strcmp(way, "absent") && atoi(getenv("SCIVIA_RANK")) == 1) return 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Barrier(WORLD);
    if (!strcmp(way, "short")) MPI_Bcast(two, 1 + rank, MPI_INT, 0, WORLD);
    if (!strcmp(way, "skip") && rank == 0) MPI_Barrier(WORLD);
    if (!strcmp(way, "skip")) return MPI_Finalize();
    if (!strcmp(way, "abort") && rank == 0) pause();
    if (rank == 1) {
        if (!strcmp(way, "abort")) MPI_Abort(WORLD, 7);
        if (!strcmp(way, "leave")) return 0;
        if (!strcmp(way, "truncate")) MPI_Send(two, 2, MPI_INT, 0, 0, WORLD);
    }
    MPI_Recv(two, 1, MPI_INT, !rank, 0, WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
