/* Groups, communicators, attributes and topologies. */
#include "suite.h"

static int rank_in(MPI_Comm comm) {
    int own;
    MPI_Comm_rank(comm, &own);
    return own;
}

static int size_of(MPI_Comm comm) {
    int members;
    MPI_Comm_size(comm, &members);
    return members;
}

static int likeness(MPI_Comm a, MPI_Comm b) {
    int result;
    MPI_Comm_compare(a, b, &result);
    return result;
}

/* Notes the members' ranks in the world, and frees the group. */
static void note_members(const char *name, MPI_Group *group) {
    MPI_Group world;
    int members, own, place = MPI_UNDEFINED;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_size(*group, &members);
    note("%s:", name);
    for (int i = 0, member; i < members; i++) {
        MPI_Group_translate_ranks(*group, 1, &i, world, &member);
        if (member == rank) place = i;
        note(" %d", member);
    }
    note("\n");
    MPI_Group_rank(*group, &own);
    EQUAL(own, place);
    MPI_Group_free(group), MPI_Group_free(&world);
    EXPECT(*group == MPI_GROUP_NULL);
}

static int compare(MPI_Group a, MPI_Group b) {
    int result;
    MPI_Group_compare(a, b, &result);
    return result;
}

static void groups_follow_the_laws_of_ordered_sets(void) {
    MPI_Group world, ends, middle, falling, others, made;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 2, (int[]){last, 0}, &ends);
    MPI_Group_excl(world, 2, (int[]){last, 0}, &middle);
    MPI_Group_range_incl(world, 1, (int[][3]){{last, 0, -2}}, &falling);
    MPI_Group_range_excl(world, 1, (int[][3]){{last, 0, -2}}, &others);
    MPI_Group_union(ends, middle, &made);
    EXPECT(compare(made, world) == MPI_SIMILAR && compare(others, world) == MPI_UNEQUAL);
    note_members("union", &made);
    MPI_Group_difference(world, falling, &made);
    EQUAL(compare(made, others), MPI_IDENT);
    MPI_Group_intersection(falling, others, &made);
    EXPECT(made == MPI_GROUP_EMPTY);
    MPI_Group_intersection(falling, ends, &made);
    note_members("intersection", &made);

    MPI_Comm comm;
    MPI_Comm_create(WORLD, falling, &comm);
    EQUAL(comm == MPI_COMM_NULL, (last - rank) % 2);
    if (comm != MPI_COMM_NULL) EQUAL(rank_in(comm), (last - rank) / 2);
    note_members("falling", &falling);
}

static void communicators_keep_their_messages_apart(void) {
    MPI_Comm twin, reversed, extra;
    MPI_Request requests[3];
    MPI_Status status;
    int values[] = {1, 2, 3}, got;
    /* The ranks then differ in how many they have made. */
    for (int i = 0; i < rank; i++) MPI_Comm_dup(MPI_COMM_SELF, &extra);
    MPI_Comm_dup(WORLD, &twin);
    MPI_Comm_split(twin, 7, -rank, &reversed);
    EXPECT(likeness(WORLD, WORLD) == MPI_IDENT && likeness(twin, WORLD) == MPI_CONGRUENT);
    EXPECT(likeness(reversed, WORLD) == MPI_SIMILAR && likeness(MPI_COMM_SELF, twin) == MPI_UNEQUAL);
    MPI_Isend(&values[0], 1, MPI_INT, next, 0, WORLD, &requests[0]);
    MPI_Isend(&values[1], 1, MPI_INT, next, 0, twin, &requests[1]);
    MPI_Isend(&values[2], 1, MPI_INT, last - next, 0, reversed, &requests[2]);
    MPI_Barrier(reversed);
    MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, &status);
    EXPECT(got == 3 && status.MPI_SOURCE == last - previous);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, twin, requests);
    MPI_Comm_free(&twin);
    MPI_Wait(requests, &status);
    EXPECT(got == 2 && status.MPI_SOURCE == previous && twin == MPI_COMM_NULL);
    MPI_Recv(&got, 1, MPI_INT, previous, 0, WORLD, &status);
    EQUAL(got, 1);
}

static void two_halves_talk_across_and_merge(void) {
    MPI_Comm half, inter, twin, merged;
    MPI_Group remote;
    int odd = rank % 2, evens = (size + 1) / 2, flag, others, got;
    MPI_Comm_split(WORLD, odd, 0, &half);
    /* The evens' leader is their last. */
    MPI_Intercomm_create(half, odd ? 0 : evens - 1, WORLD, odd ? 2 * (evens - 1) : 1, 5, &inter);
    MPI_Comm_dup(inter, &twin);
    MPI_Comm_test_inter(twin, &flag);
    MPI_Comm_remote_size(twin, &others);
    EXPECT(flag && others == size - size_of(half) && rank_in(twin) == rank / 2);
    EQUAL(likeness(inter, twin), MPI_CONGRUENT);
    MPI_Comm_remote_group(twin, &remote);
    note_members("remote", &remote);
    if (rank / 2 < others) {
        MPI_Status status;
        MPI_Sendrecv(&rank, 1, MPI_INT, rank / 2, 0, &got, 1, MPI_INT, MPI_ANY_SOURCE, 0, twin, &status);
        EXPECT(got == (rank ^ 1) && status.MPI_SOURCE == rank / 2);
    }
    MPI_Intercomm_merge(inter, !odd, &merged);
    EQUAL(rank_in(merged), rank / 2 + (odd ? 0 : size - evens));
    MPI_Allreduce(&rank, &got, 1, MPI_INT, MPI_SUM, merged);
    EQUAL(got, size * last / 2);
}

static int add_one(MPI_Comm comm, int key, void *state, void *value, void *copy, int *flag) {
    (void)key, (void)state;
    *(char **)copy = (char *)value + 1;
    *flag = size_of(comm) == size;
    return MPI_SUCCESS;
}

static int add_up(MPI_Comm comm, int key, void *value, void *total) {
    (void)comm, (void)key;
    *(long *)total += (long)value;
    return MPI_SUCCESS;
}

static long attribute(MPI_Comm comm, int key) {
    void *value;
    int flag;
    MPI_Attr_get(comm, key, &value, &flag);
    return flag ? (long)value : -1;
}

static void attributes_are_copied_and_deleted_by_their_functions(void) {
    static long deleted;
    int counted, shared, dropped, flag, *most;
    MPI_Comm first, second;
    MPI_Comm_create_keyval(add_one, add_up, &counted, &deleted);
    MPI_Keyval_create(MPI_DUP_FN, MPI_NULL_DELETE_FN, &shared, NULL);
    MPI_Keyval_create(MPI_NULL_COPY_FN, add_up, &dropped, &deleted);
    MPI_Comm_dup(WORLD, &first);
    MPI_Comm_set_attr(first, counted, (void *)1000);
    MPI_Attr_put(first, counted, (void *)10);
    MPI_Attr_put(first, shared, (void *)2);
    MPI_Attr_put(first, dropped, (void *)100);
    MPI_Comm_dup(first, &second);
    EXPECT(attribute(second, counted) == 11 && attribute(second, shared) == 2);
    EXPECT(attribute(second, dropped) == -1 && deleted == 1000);
    MPI_Attr_delete(first, dropped), MPI_Comm_delete_attr(first, shared);
    EXPECT(attribute(first, shared) == -1 && deleted == 1100);
    MPI_Comm_free_keyval(&counted), MPI_Keyval_free(&shared);
    MPI_Comm_free(&first), MPI_Comm_free(&second);
    EXPECT(counted == MPI_KEYVAL_INVALID && deleted == 1121);

    MPI_Comm_get_attr(WORLD, MPI_TAG_UB, &most, &flag);
    EXPECT(flag && *most >= 32767);
    MPI_Sendrecv_replace(&flag, 1, MPI_INT, next, *most, previous, *most, WORLD, MPI_STATUS_IGNORE);
}

static int or_none(int neighbour) { return neighbour == MPI_PROC_NULL ? -1 : neighbour; }

static void a_grid_wraps_only_where_it_is_periodic(void) {
    int dims[] = {0, 0, 1}, periods[] = {1, 0, 0}, got[3][3], kind, from, to, place;
    MPI_Comm grid, row;
    MPI_Dims_create(size & ~1, 3, dims);
    MPI_Cart_map(WORLD, 3, dims, periods, &place);
    MPI_Cart_create(WORLD, 3, dims, periods, 0, &grid);
    EXPECT((grid == MPI_COMM_NULL) == (rank == (size & ~1)));
    EXPECT((grid == MPI_COMM_NULL) == (place == MPI_UNDEFINED));
    if (grid == MPI_COMM_NULL) return;
    MPI_Comm_dup(grid, &grid);
    MPI_Topo_test(grid, &kind);
    MPI_Cart_get(grid, 3, got[0], got[1], got[2]);
    EXPECT(kind == MPI_CART && !memcmp(got[0], dims, sizeof dims) && got[1][0] && !got[1][1]);
    EXPECT(got[2][0] == rank / dims[1] && got[2][1] == rank % dims[1]);
    MPI_Cart_coords(grid, rank, 3, got[0]);
    got[0][0] -= 2 * dims[0];
    MPI_Cart_rank(grid, got[0], &place);
    EQUAL(place, rank);
    for (int axis = 0; axis < 3; axis++) {
        MPI_Cart_shift(grid, axis, -1, &from, &to);
        EQUAL(to == MPI_PROC_NULL, axis > 0 && got[2][axis] == 0);
        note("axis %d of %d: from %d to %d\n", axis, dims[axis], or_none(from), or_none(to));
    }
    MPI_Cart_sub(grid, (int[]){0, 1, 1}, &row);
    MPI_Cartdim_get(row, &kind);
    EXPECT(kind == 2 && size_of(row) == dims[1] && rank_in(row) == got[2][1]);
}

static void a_graph_gives_back_its_edges(void) {
    const int ends[] = {1, 4}, edges[] = {1, 0, 1, 0};
    int kind, place, nodes, count, got[2][4];
    MPI_Comm graph;
    MPI_Topo_test(WORLD, &kind);
    MPI_Graph_map(WORLD, 2, ends, edges, &place);
    MPI_Graph_create(WORLD, 2, ends, edges, 0, &graph);
    EXPECT(kind == MPI_UNDEFINED && place == (rank < 2 ? rank : MPI_UNDEFINED));
    EQUAL(graph == MPI_COMM_NULL, rank >= 2);
    if (rank >= 2) return;
    MPI_Topo_test(graph, &kind);
    MPI_Graphdims_get(graph, &nodes, &count);
    MPI_Graph_get(graph, 2, 4, got[0], got[1]);
    EXPECT(kind == MPI_GRAPH && nodes == 2 && count == 4);
    EXPECT(!memcmp(got[0], ends, sizeof ends) && !memcmp(got[1], edges, sizeof edges));
    MPI_Graph_neighbors_count(graph, 1, &count);
    MPI_Graph_neighbors(graph, 1, 4, got[0]);
    EXPECT(count == 3 && !memcmp(got[0], edges + 1, 3 * sizeof *edges));
}

int main(void) {
    RUN(groups_follow_the_laws_of_ordered_sets, communicators_keep_their_messages_apart,
        two_halves_talk_across_and_merge, attributes_are_copied_and_deleted_by_their_functions,
        a_grid_wraps_only_where_it_is_periodic, a_graph_gives_back_its_edges);
}
