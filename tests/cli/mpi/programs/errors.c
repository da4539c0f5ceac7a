/* The environment, a profiler's hook, and what reaches an error handler. */
#include "suite.h"

static int raised, raised_class, sends, farewells;
static MPI_Comm raised_on;

int MPI_Send(const void *buf, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
    sends++;
    return PMPI_Send(buf, count, type, to, tag, comm);
}

static void remember(MPI_Comm *comm, int *code, ...) {
    raised++, raised_class = class_of(*code), raised_on = *comm;
}

#define RAISES(comm, class, call) \
    do { \
        raised = 0; \
        EQUAL(class_of(call), class); \
        EXPECT(raised == 1 && raised_class == class && raised_on == comm); \
    } while (0)

static MPI_Comm twin;

static void a_handler_is_inherited_and_outlives_its_handle(void) {
    MPI_Errhandler made, got;
    MPI_Errhandler_get(WORLD, &got);
    EXPECT(got == MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_create(remember, &made);
    MPI_Errhandler_set(WORLD, made);
    MPI_Comm_dup(WORLD, &twin);
    MPI_Comm_get_errhandler(twin, &got);
    EXPECT(got == made);
    MPI_Errhandler_free(&got), MPI_Errhandler_free(&made);
    EXPECT(made == MPI_ERRHANDLER_NULL);
    MPI_Comm_create_errhandler(remember, &made);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, made);
}

static void bad_arguments_reach_it(void) {
    MPI_Datatype loose;
    MPI_Comm comm;
    MPI_Group world, group;
    double real = 0, result;
    int value = 0;
    MPI_Type_contiguous(2, MPI_INT, &loose);
    MPI_Comm_group(WORLD, &world);
    RAISES(twin, MPI_ERR_RANK, MPI_Send(&value, 1, MPI_INT, size, 0, twin));
    RAISES(twin, MPI_ERR_RANK, MPI_Send(&value, 1, MPI_INT, MPI_ANY_SOURCE - 9, 0, twin));
    RAISES(twin, MPI_ERR_TAG, MPI_Send(&value, 1, MPI_INT, next, MPI_ANY_TAG, twin));
    RAISES(twin, MPI_ERR_COUNT, MPI_Recv(&value, -1, MPI_INT, next, 0, twin, MPI_STATUS_IGNORE));
    RAISES(twin, MPI_ERR_TYPE, MPI_Send(&value, 1, MPI_DATATYPE_NULL, next, 0, twin));
    RAISES(twin, MPI_ERR_TYPE, MPI_Send(&real, 1, loose, next, 0, twin));
    RAISES(twin, MPI_ERR_BUFFER, MPI_Send(NULL, 1, MPI_INT, next, 0, twin));
    RAISES(twin, MPI_ERR_BUFFER, MPI_Bsend(&value, 1, MPI_INT, next, 0, twin));
    RAISES(twin, MPI_ERR_ARG, MPI_Comm_rank(twin, NULL));
    RAISES(twin, MPI_ERR_ROOT, MPI_Bcast(&value, 1, MPI_INT, size, twin));
    RAISES(twin, MPI_ERR_OP, MPI_Allreduce(&real, &result, 1, MPI_DOUBLE, MPI_BAND, twin));
    RAISES(twin, MPI_ERR_OP, MPI_Allreduce(&real, &result, 1, MPI_DOUBLE, MPI_OP_NULL, twin));
    RAISES(twin, MPI_ERR_BUFFER, MPI_Allreduce(&real, &real, 1, MPI_DOUBLE, MPI_SUM, twin));
    RAISES(twin, MPI_ERR_BUFFER, MPI_Alltoall(&real, 1, MPI_BYTE, &real, 1, MPI_BYTE, twin));
    RAISES(twin, MPI_ERR_TOPOLOGY, MPI_Cartdim_get(twin, &value));
#ifdef SCIVIA_MPI /* MPICH 4.0 allows it. */
    RAISES(twin, MPI_ERR_COMM, MPI_Comm_remote_size(twin, &value));
#endif
    RAISES(twin, MPI_ERR_KEYVAL, MPI_Comm_set_attr(twin, MPI_TAG_UB, NULL));
    RAISES(WORLD, MPI_ERR_COMM, MPI_Barrier(MPI_COMM_NULL));
    RAISES(WORLD, MPI_ERR_RANK, MPI_Group_incl(world, 2, (int[]){0, size}, &group));
    RAISES(WORLD, MPI_ERR_GROUP, MPI_Group_size(MPI_GROUP_NULL, &value));
    RAISES(WORLD, MPI_ERR_DIMS, MPI_Dims_create(7, 2, (int[]){0, 3}));
    comm = WORLD;
    RAISES(WORLD, MPI_ERR_COMM, MPI_Comm_free(&comm));
}

static void truncation_reaches_it_and_writes_nothing_beyond(void) {
    static const int lengths[] = {8, 5000, 9000, 20000};
    static unsigned char out[20000], in[20001];
    MPI_Request requests[2];
    MPI_Status statuses[2];
    fill(out, sizeof out, 1);
    for (int i = 0; i < COUNT(lengths); i++) {
        int room = lengths[i] - 1;
        memset(in, 0, sizeof in);
        MPI_Isend(out, lengths[i], MPI_BYTE, next, i, twin, requests);
        RAISES(twin, MPI_ERR_TRUNCATE, MPI_Recv(in, room, MPI_BYTE, previous, i, twin, statuses));
        EXPECT(in[room] == 0 && statuses[0].MPI_SOURCE == previous && statuses[0].MPI_TAG == i);
        EQUAL(MPI_Wait(requests, MPI_STATUS_IGNORE), MPI_SUCCESS);
    }
    MPI_Irecv(in, 8, MPI_BYTE, previous, 0, WORLD, &requests[0]);
    MPI_Irecv(in + 8, 0, MPI_BYTE, previous, 0, WORLD, &requests[1]);
    for (int i = 0; i < 2; i++) MPI_Send(out, 8, MPI_BYTE, next, 0, WORLD);
    RAISES(WORLD, MPI_ERR_IN_STATUS, MPI_Waitall(2, requests, statuses));
    EXPECT(statuses[0].MPI_ERROR == MPI_SUCCESS && class_of(statuses[1].MPI_ERROR) == MPI_ERR_TRUNCATE);
}

static void an_error_may_only_be_returned(void) {
    char text[MPI_MAX_ERROR_STRING];
    int length;
    raised = 0;
    MPI_Comm_set_errhandler(twin, MPI_ERRORS_RETURN);
    MPI_Error_string(MPI_Probe(size, 0, twin, MPI_STATUS_IGNORE), text, &length);
    EXPECT(raised == 0 && length == (int)strlen(text) && strstr(text, "rank"));
}

static int say_farewell(MPI_Comm comm, int key, void *value, void *state) {
    (void)comm, (void)key, (void)value, (void)state;
    farewells++;
    return MPI_Barrier(WORLD);
}

static void the_environment_answers(void) {
    char name[MPI_MAX_PROCESSOR_NAME];
    int before = sends, a, b;
    double start = MPI_Wtime();
    cue(next), await(previous);
    MPI_Allreduce(&rank, &a, 1, MPI_INT, MPI_MAX, WORLD);
    EXPECT(sends == before + 1 && MPI_Wtime() > start && MPI_Wtick() > 0 && MPI_Wtick() < 1e-3);
    MPI_Get_processor_name(name, &a);
    EXPECT(a > 0 && a == (int)strlen(name) && MPI_Pcontrol(1) == MPI_SUCCESS);
    MPI_Get_version(&a, &b);
    EXPECT(a == MPI_VERSION && b == MPI_SUBVERSION);
    MPI_Query_thread(&a), MPI_Is_thread_main(&b);
    EXPECT(a == MPI_THREAD_FUNNELED && b);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, say_farewell, &a, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, a, NULL);
}

static int run(void) {
    RUN(a_handler_is_inherited_and_outlives_its_handle, bad_arguments_reach_it,
        truncation_reaches_it_and_writes_nothing_beyond, an_error_may_only_be_returned,
        the_environment_answers);
}

int main(int argc, char **argv) {
    int flag;
    MPI_Initialized(&flag);
    EQUAL(flag, 0);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &flag);
    run();
    MPI_Finalized(&flag);
    EXPECT(flag && farewells == 1);
    return 0;
}
