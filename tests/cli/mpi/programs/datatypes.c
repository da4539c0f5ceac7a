/* Derived datatypes and packing. */
#include <stddef.h>

#include "suite.h"

static MPI_Datatype committed(MPI_Datatype *type) {
    MPI_Type_commit(type);
    return *type;
}

static void has_shape(MPI_Datatype type, int bytes, long lower, long extent) {
    MPI_Aint lb, length;
    int actual;
    MPI_Type_size(type, &actual);
    MPI_Type_get_extent(type, &lb, &length);
    EQUAL(actual, bytes), EQUAL(lb, lower), EQUAL(length, extent);
}

static void a_column_can_be_received_as_a_row(void) {
    enum { N = 50 };
    static double matrix[N][N], transposed[N][N];
    MPI_Datatype column, columns;
    for (int i = 0; i < N * N; i++) matrix[i / N][i % N] = i + rank;
    MPI_Type_vector(N, 1, N, MPI_DOUBLE, &column);
    MPI_Type_create_resized(column, 0, sizeof(double), &columns);
    has_shape(column, 8 * N, 0, 8 * (N * (N - 1) + 1));
    MPI_Type_free(&column);
    EXPECT(column == MPI_DATATYPE_NULL);

    MPI_Request request;
    MPI_Irecv(transposed, N, committed(&columns), previous, 0, WORLD, &request);
    MPI_Type_free(&columns);
    MPI_Send(matrix, N * N, MPI_DOUBLE, next, 0, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 0; i < N * N; i++) EQUAL(transposed[i % N][i / N], i + previous);
}

struct particle {
    char kind;
    double place[2];
    short charge;
};

static void a_struct_is_padded_as_in_c_and_counted_in_parts(void) {
    const int lengths[] = {1, 2, 1};
    const MPI_Aint offsets[] = {0, offsetof(struct particle, place), offsetof(struct particle, charge)};
    const MPI_Datatype types[] = {MPI_CHAR, MPI_DOUBLE, MPI_SHORT};
    MPI_Datatype particle, start;
    MPI_Type_create_struct(3, lengths, offsets, types, &particle);
    MPI_Type_create_struct(2, lengths, offsets, types, &start);
    has_shape(particle, 19, 0, sizeof(struct particle));

    struct particle out[2] = {{'a', {1, rank}, -1}, {'b', {2, 3}, 1}}, in[3] = {{0, {0, 0}, 0}};
    MPI_Status status;
    int elements;
    MPI_Sendrecv(out, 2, committed(&particle), next, 0, in, 3, particle, previous, 0, WORLD, &status);
    MPI_Get_elements(&status, particle, &elements);
    EXPECT(count_of(&status, particle) == 2 && elements == 8);
    EXPECT(in[0].place[1] == previous && in[1].kind == 'b' && in[1].charge == 1 && !in[2].kind);
    MPI_Sendrecv(out + 1, 1, committed(&start), next, 0, in, 3, particle, previous, 0, WORLD, &status);
    MPI_Get_elements(&status, particle, &elements);
    EXPECT(count_of(&status, particle) == MPI_UNDEFINED && elements == 3);
    EXPECT(in[0].kind == 'b' && in[0].charge == -1);
    has_shape(MPI_SHORT_INT, 6, 0, 8);
    has_shape(MPI_DOUBLE_INT, 12, 0, 16);
}

static void absolute_addresses_work_from_the_bottom(void) {
    static int far;
    double near = rank;
    MPI_Aint addresses[2];
    MPI_Datatype both;
    far = 100 + rank;
    MPI_Get_address(&far, &addresses[0]);
    MPI_Address(&near, &addresses[1]);
    MPI_Type_struct(2, (int[]){1, 1}, addresses, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &both);
    MPI_Sendrecv_replace(MPI_BOTTOM, 1, committed(&both), next, 0, previous, 0, WORLD, MPI_STATUS_IGNORE);
    EXPECT(far == 100 + previous && near == previous);
}

static void markers_stick_through_further_types(void) {
    MPI_Datatype marked, two, wider;
    MPI_Aint lb, ub, extent;
    MPI_Type_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){-3, 0, 6},
                    (MPI_Datatype[]){MPI_LB, MPI_INT, MPI_UB}, &marked);
    MPI_Type_contiguous(2, marked, &two);
    MPI_Type_lb(two, &lb), MPI_Type_ub(two, &ub), MPI_Type_extent(two, &extent);
    EXPECT(lb == -3 && ub == 15 && extent == 18);
    MPI_Type_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 40}, (MPI_Datatype[]){marked, MPI_CHAR}, &wider);
#ifdef SCIVIA_MPI /* MPICH 4.0 lets data move a marker. */
    has_shape(wider, 5, -3, 9);
#endif
}

static void packed_values_travel_as_any_others(void) {
    char packed[64], arrived[64];
    int position = 0, bytes, three[] = {rank, 2, 3}, got[6] = {0};
    double value = 0.5, copy;
    MPI_Datatype alternate;
    MPI_Type_vector(3, 1, 2, MPI_INT, &alternate);
    MPI_Pack(&value, 1, MPI_DOUBLE, packed, sizeof packed, &position, WORLD);
    MPI_Pack(three, 3, MPI_INT, packed, sizeof packed, &position, WORLD);
    MPI_Pack_size(3, MPI_INT, WORLD, &bytes);
    EXPECT(position <= 8 + bytes);
    MPI_Sendrecv(packed, position, MPI_PACKED, next, 0, arrived, sizeof arrived, MPI_PACKED, previous,
                 0, WORLD, MPI_STATUS_IGNORE);
    bytes = position, position = 0;
    MPI_Unpack(arrived, bytes, &position, &copy, 1, MPI_DOUBLE, WORLD);
    MPI_Unpack(arrived, bytes, &position, got, 1, committed(&alternate), WORLD);
    EXPECT(copy == 0.5 && got[0] == previous && got[1] == 0 && got[4] == 3 && position == bytes);
}

static int draw(int below) {
    static unsigned state = 1;
    state = state * 1103515245 + 12345;
    return (int)(state >> 16) % below;
}

static MPI_Datatype random_type(int depth) {
    const MPI_Datatype basic[] = {MPI_CHAR, MPI_SHORT, MPI_DOUBLE, MPI_SHORT_INT};
    if (depth == 0) return basic[draw(COUNT(basic))];
    MPI_Datatype type, parts[3];
    int count = 1 + draw(3), lengths[3], offsets[3];
    MPI_Aint bytes[3];
    for (int i = 0; i < 3; i++) {
        lengths[i] = 1 + draw(2), offsets[i] = draw(9) - 3, bytes[i] = 8 * offsets[i];
        parts[i] = random_type(draw(depth));
    }
    switch (draw(8)) {
    case 0: MPI_Type_contiguous(count, parts[0], &type); break;
    case 1: MPI_Type_vector(count, lengths[0], offsets[0], parts[0], &type); break;
    case 2: MPI_Type_hvector(count, lengths[0], bytes[0], parts[0], &type); break;
    case 3: MPI_Type_create_hvector(count, lengths[0], bytes[0], parts[0], &type); break;
    case 4: MPI_Type_indexed(count, lengths, offsets, parts[0], &type); break;
    case 5: MPI_Type_hindexed(count, lengths, bytes, parts[0], &type); break;
    case 6: MPI_Type_create_hindexed(count, lengths, bytes, parts[0], &type); break;
    default: MPI_Type_create_struct(count, lengths, bytes, parts, &type);
    }
    return type;
}

/* Another MPI's notes are the judge of these. */
static void random_types_have_their_bounds_and_bytes(void) {
    static unsigned char memory[1 << 17], packed[1 << 14];
    fill(memory, sizeof memory, 0);
    for (int i = 0; i < 100 && rank == 0; i++) {
        MPI_Datatype type = random_type(3);
        MPI_Aint lb, extent;
        int bytes, position = 0;
        unsigned digest = 0;
        MPI_Type_get_extent(committed(&type), &lb, &extent);
        MPI_Type_size(type, &bytes);
        MPI_Pack(memory + sizeof memory / 2, 2, type, packed, sizeof packed, &position, WORLD);
        EQUAL(position, 2 * bytes);
        for (int at = 0; at < position; at++) digest = digest * 33 + packed[at];
        note("%d bytes in %ld from %ld: %08x\n", bytes, (long)extent, (long)lb, digest);
    }
}

int main(void) {
    RUN(a_column_can_be_received_as_a_row, a_struct_is_padded_as_in_c_and_counted_in_parts,
        absolute_addresses_work_from_the_bottom, markers_stick_through_further_types,
        packed_values_travel_as_any_others, random_types_have_their_bounds_and_bytes);
}
