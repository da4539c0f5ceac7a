/* Every collective, from each root, with and without MPI_IN_PLACE. */
#include <complex.h>
#include <stdbool.h>

#include "suite.h"

enum { MOST_RANKS = 16, ROOM = MOST_RANKS * (MOST_RANKS + 1) };

/* Rank r has r values, and the blocks lie in falling order with a gap after each. */
static int counts[MOST_RANKS], firsts[MOST_RANKS], all[ROOM], own[ROOM];

static void lay_out(void) {
    EXPECT(size <= MOST_RANKS);
    for (int r = 0; r < size; r++) counts[r] = r, firsts[r] = (last - r) * (size + 1);
    for (int i = 0; i < ROOM; i++) all[i] = -1, own[i] = 100 * rank + i;
}

static void holds_each_ranks_block(void) {
    for (int r = 0; r < size; r++)
        for (int i = 0; i <= r; i++) EQUAL(all[firsts[r] + i], i < r ? 100 * r + i : -1);
}

static void broadcasts_reach_all(void) {
    static unsigned char bytes[20000];
    for (int root = 0; root < size; root++) {
        int length = root == last ? (int)sizeof bytes : 10;
        fill(bytes, length, rank);
        MPI_Bcast(bytes, length, MPI_BYTE, root, WORLD);
        EQUAL(intact(bytes, length, root), length);
    }
}

static void scatter_undoes_gather(void) {
    for (int root = 0; root < size; root++) {
        bool in_place = rank == root && root % 2;
        lay_out();
        if (in_place) memcpy(all + firsts[rank], own, rank * sizeof *own);
        MPI_Gatherv(in_place ? MPI_IN_PLACE : own, rank, MPI_INT, all, counts, firsts, MPI_INT, root, WORLD);
        if (rank == root) holds_each_ranks_block();
        memset(own, 0, sizeof own);
        MPI_Scatterv(all, counts, firsts, MPI_INT, in_place ? MPI_IN_PLACE : own, rank, MPI_INT, root, WORLD);
        for (int i = 0; i <= rank; i++) EQUAL(own[i], i < rank && !in_place ? 100 * rank + i : 0);

        int pair[] = {rank, -rank};
        MPI_Gather(pair, 2, MPI_INT, rank == root ? all : NULL, 1, MPI_2INT, root, WORLD);
        for (int r = 0; r < size && rank == root; r++) EQUAL(all[2 * r + 1]--, -r);
        MPI_Scatter(rank == root ? all : NULL, 2, MPI_INT, pair, 2, MPI_INT, root, WORLD);
        EXPECT(pair[0] == rank && pair[1] == -rank - 1);
    }
}

static void all_gather_all(void) {
    lay_out();
    MPI_Allgatherv(own, rank, MPI_INT, all, counts, firsts, MPI_INT, WORLD);
    holds_each_ranks_block();

    /* So much goes round a ring. */
    int each = 66000 / size;
    unsigned char *bytes = calloc(size, each);
    fill(bytes + rank * each, each, rank);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, bytes, each, MPI_BYTE, WORLD);
    for (int r = 0; r < size; r++) EQUAL(intact(bytes + r * each, each, r), each);
    free(bytes);
}

static void all_to_all_transposes(void) {
    int same[MOST_RANKS], steps[MOST_RANKS];
    lay_out();
    for (int r = 0; r < size; r++) same[r] = rank, steps[r] = 0;
    MPI_Alltoallv(own, same, steps, MPI_INT, all, counts, firsts, MPI_INT, WORLD);
    holds_each_ranks_block();
    MPI_Alltoall(own, 2, MPI_INT, all, 2, MPI_INT, WORLD);
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, own, 2, MPI_INT, WORLD);
    for (int i = 0; i < 2 * size; i++) EQUAL(all[i], 100 * (i / 2) + 2 * rank + i % 2);
    EXPECT(!memcmp(all, own, 2 * size * sizeof *own));
}

/* Joins runs of digits, which does not commute. Each element has a gap in it. */
struct digits {
    int value, gap, scale;
};
static MPI_Datatype digits_type;

static void join(void *left, void *right, int *count, MPI_Datatype *type) {
    struct digits *a = left, *b = right;
    EXPECT(*type == digits_type);
    for (int i = 0; i < *count; i++) {
        b[i].value += a[i].value * b[i].scale;
        b[i].scale *= a[i].scale;
    }
}

static int joined(int ranks, int shift) {
    int value = 0;
    for (int r = 0; r < ranks; r++) value = value * 3 + (r + shift) % 3;
    return value;
}

static void reductions_keep_the_order_of_the_ranks(void) {
    struct digits mine[MOST_RANKS], result[MOST_RANKS];
    int ones[MOST_RANKS];
    MPI_Op op;
    MPI_Op_create(join, 0, &op);
    MPI_Type_vector(2, 1, 2, MPI_INT, &digits_type);
    MPI_Type_commit(&digits_type);
    for (int i = 0; i < size; i++) mine[i] = (struct digits){(rank + i) % 3, -7, 3}, ones[i] = 1;
    for (int call = 0; call < 2 * (size + 3); call++) {
        int which = call / 2, ranks = size, shift = 0;
        const void *from = call % 2 && (which >= size || which == rank) ? MPI_IN_PLACE : mine;
        memcpy(result, mine, size * sizeof *mine);
        if (from == mine) result[0].value = -1;
        if (which < size) MPI_Reduce(from, result, 2, digits_type, op, which, WORLD);
        if (which == size) MPI_Allreduce(from, result, 2, digits_type, op, WORLD);
        if (which == size + 1) MPI_Scan(from, result, 2, digits_type, op, WORLD), ranks = rank + 1;
        if (which == size + 2) MPI_Reduce_scatter(from, result, ones, digits_type, op, WORLD), shift = rank;
        if (which >= size || which == rank) EQUAL(result[0].value, joined(ranks, shift));
        EQUAL(result[0].gap, -7);
    }
    MPI_Op_free(&op);
    EXPECT(op == MPI_OP_NULL);
}

/* Compares the reduction of `VALUE`, of a rank r, with the same fold in C. */
#define FOLDS(c_type, mpi_type, op, VALUE, STEP) \
    do { \
        int r = rank; \
        c_type mine = (VALUE), got, a; \
        MPI_Allreduce(&mine, &got, 1, mpi_type, op, two_or_three); \
        for (r = 0, a = (VALUE), r = 1; r < members; r++) { \
            c_type b = (VALUE); \
            a = (STEP); \
        } \
        EXPECT(got == a); \
    } while (0)

#define ORDERED(c_type, mpi_type) \
    FOLDS(c_type, mpi_type, MPI_SUM, 3 * r - 2, a + b); \
    FOLDS(c_type, mpi_type, MPI_MIN, 3 * r - 2, a < b ? a : b)

#define LOCATED(c_type, mpi_type) \
    do { \
        struct { \
            c_type value; \
            int index; \
        } mine[2] = {{rank, -rank}, {5, 9 - rank}}, got[2]; \
        MPI_Allreduce(mine, got, 2, mpi_type, MPI_MAXLOC, two_or_three); \
        EXPECT(got[0].value == members - 1 && got[1].index == 10 - members); \
        MPI_Allreduce(mine, got, 2, mpi_type, MPI_MINLOC, two_or_three); \
        EXPECT(got[0].index == 0 && got[1].index == 10 - members); \
    } while (0)

static void predefined_operations_are_those_of_c(void) {
    MPI_Comm two_or_three;
    int members = size < 3 ? size : 3;
    MPI_Comm_split(WORLD, rank < members ? 0 : MPI_UNDEFINED, 0, &two_or_three);
    if (rank >= members) return;
    ORDERED(signed char, MPI_SIGNED_CHAR);
    ORDERED(short, MPI_SHORT);
    ORDERED(int, MPI_INT);
    ORDERED(long, MPI_LONG);
    ORDERED(float, MPI_FLOAT);
    ORDERED(long double, MPI_LONG_DOUBLE);
#ifdef SCIVIA_MPI /* MPICH 4.0 compares these as if they had a sign. */
    ORDERED(unsigned char, MPI_UNSIGNED_CHAR);
    ORDERED(unsigned short, MPI_UNSIGNED_SHORT);
    ORDERED(unsigned, MPI_UNSIGNED);
    ORDERED(unsigned long, MPI_UNSIGNED_LONG);
#endif
    FOLDS(double, MPI_DOUBLE, MPI_MAX, 0.5 - r, a > b ? a : b);
    FOLDS(long long, MPI_LONG_LONG, MPI_PROD, 100000 + r, a * b);
    FOLDS(double complex, MPI_C_DOUBLE_COMPLEX, MPI_PROD, r + 1 + 2 * I, a * b);
    FOLDS(long double complex, MPI_C_LONG_DOUBLE_COMPLEX, MPI_PROD, r + 1 + 2 * I, a * b);
    FOLDS(float complex, MPI_C_FLOAT_COMPLEX, MPI_SUM, r + 1 + 2 * I, a + b);
    FOLDS(unsigned char, MPI_BYTE, MPI_BAND, 0xf7 >> r, a & b);
    FOLDS(long, MPI_LONG, MPI_BOR, 3L << (40 + r), a | b);
    FOLDS(short, MPI_SHORT, MPI_BXOR, 3 << r, a ^ b);
    FOLDS(int, MPI_INT, MPI_LAND, 2 << r, a && b);
    FOLDS(int, MPI_INT, MPI_LXOR, 2 << r, !a != !b);
    FOLDS(bool, MPI_C_BOOL, MPI_LOR, r == 1, a || b);
    LOCATED(short, MPI_SHORT_INT);
    LOCATED(int, MPI_2INT);
    LOCATED(double, MPI_DOUBLE_INT);
    LOCATED(long double, MPI_LONG_DOUBLE_INT);
}

static void nobody_leaves_a_barrier_before_all_have_come(void) {
    int flag;
    if (rank == last) {
        for (int polls = 0; polls < 100; polls++) {
            MPI_Iprobe(MPI_ANY_SOURCE, CUE, WORLD, &flag, MPI_STATUS_IGNORE);
            EQUAL(flag, 0);
        }
    }
    MPI_Barrier(WORLD);
    if (rank != last) cue(last);
    for (int r = 0; r < last && rank == last; r++) await(r);
}

int main(void) {
    RUN(broadcasts_reach_all, scatter_undoes_gather, all_gather_all, all_to_all_transposes,
        reductions_keep_the_order_of_the_ranks, predefined_operations_are_those_of_c,
        nobody_leaves_a_barrier_before_all_have_come);
}
