/* Fails unless it hears from rank 0 of its own job. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int job = atoi(getenv("SCIVIA_JOB")), heard = job;
    MPI_Init(&argc, &argv);
    MPI_Bcast(&heard, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Finalize();
    return heard != job;
}
