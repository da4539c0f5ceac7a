/* Runs a program's cases on any number of ranks from 2. Rank 0 then prints every rank's notes, which
 * must not depend on the MPI. */
#ifndef SUITE_H
#define SUITE_H

#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define EXPECT(condition) EQUAL(!!(condition), 1)
#define EQUAL(actual, expected) equal(__LINE__, #actual, (long)(actual), (long)(expected))

static int rank, size, next, previous, last;
static char notes[4096];
static int noted, checks;

static inline void equal(int line, const char *what, long actual, long expected) {
    checks++;
    if (actual == expected) return;
    fprintf(stderr, "rank %d, line %d: %s is %ld, not %ld\n", rank, line, what, actual, expected);
    exit(1);
}

__attribute__((format(printf, 1, 2))) static inline void note(const char *format, ...) {
    va_list values;
    va_start(values, format);
    noted += vsnprintf(notes + noted, sizeof notes - noted, format, values);
    va_end(values);
    EXPECT(noted < (int)sizeof notes);
}

static inline unsigned char pattern(int seed, long index) {
    return (unsigned char)((index * 7 + seed * 31 + index / 251) % 255 + 1);
}

static inline void fill(unsigned char *bytes, long length, int seed) {
    for (long i = 0; i < length; i++) bytes[i] = pattern(seed, i);
}

/* How many bytes from the start follow the pattern. */
static inline long intact(const unsigned char *bytes, long length, int seed) {
    long i = 0;
    while (i < length && bytes[i] == pattern(seed, i)) i++;
    return i;
}

static inline int count_of(const MPI_Status *status, MPI_Datatype type) {
    int count;
    MPI_Get_count(status, type, &count);
    return count;
}

static inline int class_of(int code) {
    MPI_Error_class(code, &code);
    return code;
}

/* Says that this rank has got so far, or waits to hear so. */
enum { CUE = 32000 };

static inline void cue(int to) { MPI_Send(NULL, 0, MPI_BYTE, to, CUE, WORLD); }

static inline void await(int from) {
    MPI_Recv(NULL, 0, MPI_BYTE, from, CUE, WORLD, MPI_STATUS_IGNORE);
}

static inline int run_cases(void (*const cases[])(void), int count) {
    int started;
    MPI_Initialized(&started);
    if (!started) MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    next = (rank + 1) % size, previous = (rank + size - 1) % size, last = size - 1;
    for (int i = 0; i < count; i++) {
        cases[i]();
        MPI_Barrier(WORLD);
    }
    if (rank != 0) MPI_Send(notes, noted + 1, MPI_CHAR, 0, 0, WORLD);
    for (int other = 0; other < size && rank == 0; other++) {
        if (other > 0) MPI_Recv(notes, sizeof notes, MPI_CHAR, other, 0, WORLD, MPI_STATUS_IGNORE);
        if (*notes) printf("rank %d:\n%s", other, notes);
    }
    MPI_Finalize();
    if (rank == 0) printf("%d cases passed on %d ranks\n", count, size);
    return 0;
}

#define RUN(...) \
    static void (*const cases[])(void) = {__VA_ARGS__}; \
    return run_cases(cases, COUNT(cases))

#endif
