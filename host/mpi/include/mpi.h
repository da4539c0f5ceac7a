/* MPI-1 on scivia. Types and values are those of MPI 5.0's standard ABI. The manual is docs/mpi.md. */
#ifndef SCIVIA_MPI_H
#define SCIVIA_MPI_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SCIVIA_MPI 1
#define MPI_VERSION 1
#define MPI_SUBVERSION 3

typedef intptr_t MPI_Aint;
typedef int64_t MPI_Offset;
typedef int64_t MPI_Count;

typedef struct MPI_ABI_Comm *MPI_Comm;
typedef struct MPI_ABI_Datatype *MPI_Datatype;
typedef struct MPI_ABI_Errhandler *MPI_Errhandler;
typedef struct MPI_ABI_Group *MPI_Group;
typedef struct MPI_ABI_Op *MPI_Op;
typedef struct MPI_ABI_Request *MPI_Request;

typedef struct {
    int MPI_SOURCE, MPI_TAG, MPI_ERROR;
    int MPI_internal[5];
} MPI_Status;

typedef void MPI_User_function(void *left, void *right, int *count, MPI_Datatype *type);
typedef void MPI_Comm_errhandler_function(MPI_Comm *comm, int *code, ...);
typedef int MPI_Comm_copy_attr_function(MPI_Comm comm, int key, void *state, void *value,
                                        void *copy, int *flag);
typedef int MPI_Comm_delete_attr_function(MPI_Comm comm, int key, void *value, void *state);
typedef MPI_Comm_errhandler_function MPI_Handler_function, MPI_Comm_errhandler_fn;
typedef MPI_Comm_copy_attr_function MPI_Copy_function;
typedef MPI_Comm_delete_attr_function MPI_Delete_function;

#define MPI_COMM_NULL ((MPI_Comm)0x100)
#define MPI_COMM_WORLD ((MPI_Comm)0x101)
#define MPI_COMM_SELF ((MPI_Comm)0x102)
#define MPI_GROUP_NULL ((MPI_Group)0x108)
#define MPI_GROUP_EMPTY ((MPI_Group)0x109)
#define MPI_ERRHANDLER_NULL ((MPI_Errhandler)0x140)
#define MPI_ERRORS_ARE_FATAL ((MPI_Errhandler)0x141)
#define MPI_ERRORS_ABORT ((MPI_Errhandler)0x142)
#define MPI_ERRORS_RETURN ((MPI_Errhandler)0x143)
#define MPI_REQUEST_NULL ((MPI_Request)0x180)

#define MPI_OP_NULL ((MPI_Op)0x20)
#define MPI_SUM ((MPI_Op)0x21)
#define MPI_MIN ((MPI_Op)0x22)
#define MPI_MAX ((MPI_Op)0x23)
#define MPI_PROD ((MPI_Op)0x24)
#define MPI_BAND ((MPI_Op)0x28)
#define MPI_BOR ((MPI_Op)0x29)
#define MPI_BXOR ((MPI_Op)0x2a)
#define MPI_LAND ((MPI_Op)0x30)
#define MPI_LOR ((MPI_Op)0x31)
#define MPI_LXOR ((MPI_Op)0x32)
#define MPI_MINLOC ((MPI_Op)0x38)
#define MPI_MAXLOC ((MPI_Op)0x39)

#define MPI_DATATYPE_NULL ((MPI_Datatype)0x200)
#define MPI_AINT ((MPI_Datatype)0x201)
#define MPI_COUNT ((MPI_Datatype)0x202)
#define MPI_OFFSET ((MPI_Datatype)0x203)
#define MPI_PACKED ((MPI_Datatype)0x207)
#define MPI_SHORT ((MPI_Datatype)0x208)
#define MPI_INT ((MPI_Datatype)0x209)
#define MPI_LONG ((MPI_Datatype)0x20a)
#define MPI_LONG_LONG ((MPI_Datatype)0x20b)
#define MPI_UNSIGNED_SHORT ((MPI_Datatype)0x20c)
#define MPI_UNSIGNED ((MPI_Datatype)0x20d)
#define MPI_UNSIGNED_LONG ((MPI_Datatype)0x20e)
#define MPI_UNSIGNED_LONG_LONG ((MPI_Datatype)0x20f)
#define MPI_FLOAT ((MPI_Datatype)0x210)
#define MPI_C_FLOAT_COMPLEX ((MPI_Datatype)0x212)
#define MPI_CXX_FLOAT_COMPLEX ((MPI_Datatype)0x213)
#define MPI_DOUBLE ((MPI_Datatype)0x214)
#define MPI_C_DOUBLE_COMPLEX ((MPI_Datatype)0x216)
#define MPI_CXX_DOUBLE_COMPLEX ((MPI_Datatype)0x217)
#define MPI_LOGICAL ((MPI_Datatype)0x218)
#define MPI_INTEGER ((MPI_Datatype)0x219)
#define MPI_REAL ((MPI_Datatype)0x21a)
#define MPI_COMPLEX ((MPI_Datatype)0x21b)
#define MPI_DOUBLE_PRECISION ((MPI_Datatype)0x21c)
#define MPI_DOUBLE_COMPLEX ((MPI_Datatype)0x21d)
#define MPI_CHARACTER ((MPI_Datatype)0x21e)
#define MPI_LONG_DOUBLE ((MPI_Datatype)0x220)
#define MPI_C_LONG_DOUBLE_COMPLEX ((MPI_Datatype)0x224)
#define MPI_CXX_LONG_DOUBLE_COMPLEX ((MPI_Datatype)0x225)
#define MPI_FLOAT_INT ((MPI_Datatype)0x228)
#define MPI_DOUBLE_INT ((MPI_Datatype)0x229)
#define MPI_LONG_INT ((MPI_Datatype)0x22a)
#define MPI_2INT ((MPI_Datatype)0x22b)
#define MPI_SHORT_INT ((MPI_Datatype)0x22c)
#define MPI_LONG_DOUBLE_INT ((MPI_Datatype)0x22d)
#define MPI_2REAL ((MPI_Datatype)0x230)
#define MPI_2DOUBLE_PRECISION ((MPI_Datatype)0x231)
#define MPI_2INTEGER ((MPI_Datatype)0x232)
#define MPI_C_BOOL ((MPI_Datatype)0x238)
#define MPI_CXX_BOOL ((MPI_Datatype)0x239)
#define MPI_WCHAR ((MPI_Datatype)0x23c)
#define MPI_INT8_T ((MPI_Datatype)0x240)
#define MPI_UINT8_T ((MPI_Datatype)0x241)
#define MPI_CHAR ((MPI_Datatype)0x243)
#define MPI_SIGNED_CHAR ((MPI_Datatype)0x244)
#define MPI_UNSIGNED_CHAR ((MPI_Datatype)0x245)
#define MPI_BYTE ((MPI_Datatype)0x247)
#define MPI_INT16_T ((MPI_Datatype)0x248)
#define MPI_UINT16_T ((MPI_Datatype)0x249)
#define MPI_INT32_T ((MPI_Datatype)0x250)
#define MPI_UINT32_T ((MPI_Datatype)0x251)
#define MPI_INT64_T ((MPI_Datatype)0x258)
#define MPI_UINT64_T ((MPI_Datatype)0x259)
#define MPI_LONG_LONG_INT MPI_LONG_LONG
#define MPI_C_COMPLEX MPI_C_FLOAT_COMPLEX
/* The ABI has no markers. */
#define MPI_LB ((MPI_Datatype)0x1000)
#define MPI_UB ((MPI_Datatype)0x1001)

#define MPI_BOTTOM ((void *)0)
#define MPI_IN_PLACE ((void *)1)
#define MPI_STATUS_IGNORE ((MPI_Status *)0)
#define MPI_STATUSES_IGNORE ((MPI_Status *)0)

#define MPI_COMM_NULL_COPY_FN ((MPI_Comm_copy_attr_function *)0)
#define MPI_COMM_DUP_FN ((MPI_Comm_copy_attr_function *)1)
#define MPI_COMM_NULL_DELETE_FN ((MPI_Comm_delete_attr_function *)0)
#define MPI_NULL_COPY_FN MPI_COMM_NULL_COPY_FN
#define MPI_DUP_FN MPI_COMM_DUP_FN
#define MPI_NULL_DELETE_FN MPI_COMM_NULL_DELETE_FN

#define MPI_MAX_ERROR_STRING 512
#define MPI_MAX_PROCESSOR_NAME 256
#define MPI_BSEND_OVERHEAD 512

enum { MPI_ANY_SOURCE = -1, MPI_ANY_TAG = -2, MPI_PROC_NULL = -3, MPI_UNDEFINED = -32766 };
enum { MPI_IDENT = 201, MPI_CONGRUENT, MPI_SIMILAR, MPI_UNEQUAL };
enum { MPI_CART = 211, MPI_GRAPH };

enum {
    MPI_THREAD_SINGLE = 0,
    MPI_THREAD_FUNNELED = 1024,
    MPI_THREAD_SERIALIZED = 2048,
    MPI_THREAD_MULTIPLE = 4096
};

enum {
    MPI_KEYVAL_INVALID = 0,
    MPI_TAG_UB = 501,
    MPI_IO,
    MPI_HOST,
    MPI_WTIME_IS_GLOBAL,
    MPI_APPNUM,
    MPI_LASTUSEDCODE,
    MPI_UNIVERSE_SIZE
};

enum {
    MPI_SUCCESS = 0,
    MPI_ERR_BUFFER = 1,
    MPI_ERR_COUNT = 2,
    MPI_ERR_TYPE = 3,
    MPI_ERR_TAG = 4,
    MPI_ERR_COMM = 5,
    MPI_ERR_RANK = 6,
    MPI_ERR_REQUEST = 7,
    MPI_ERR_ROOT = 8,
    MPI_ERR_GROUP = 9,
    MPI_ERR_OP = 10,
    MPI_ERR_TOPOLOGY = 11,
    MPI_ERR_DIMS = 12,
    MPI_ERR_ARG = 13,
    MPI_ERR_UNKNOWN = 14,
    MPI_ERR_TRUNCATE = 15,
    MPI_ERR_OTHER = 16,
    MPI_ERR_INTERN = 17,
    MPI_ERR_PENDING = 18,
    MPI_ERR_IN_STATUS = 19,
    MPI_ERR_KEYVAL = 36,
    MPI_ERR_NO_MEM = 39,
    MPI_ERR_PROC_ABORTED = 58,
    MPI_ERR_LASTCODE = 16383
};

/* Seconds of simulated time, and one cycle. */
double MPI_Wtime(void), PMPI_Wtime(void);
double MPI_Wtick(void), PMPI_Wtick(void);

/* Changes a setting, such as "eager_limit" to "4KiB", and reads a count, such as "rput". */
int MPIX_Scivia_set(const char *name, const char *value);
int MPIX_Scivia_count(const char *name, MPI_Count *count);

/* Declares a function, and its twin for profilers. */
#define MPI_X(name, parameters) int MPI_##name parameters, PMPI_##name parameters;

/* The environment */
MPI_X(Init, (int *argc, char ***argv))
MPI_X(Init_thread, (int *argc, char ***argv, int required, int *provided))
MPI_X(Initialized, (int *flag))
MPI_X(Query_thread, (int *provided))
MPI_X(Is_thread_main, (int *flag))
MPI_X(Finalize, (void))
MPI_X(Finalized, (int *flag))
MPI_X(Abort, (MPI_Comm comm, int code))
MPI_X(Get_version, (int *version, int *subversion))
MPI_X(Get_processor_name, (char *name, int *length))
MPI_X(Pcontrol, (const int level, ...))

/* Errors */
MPI_X(Comm_create_errhandler, (MPI_Comm_errhandler_function *function, MPI_Errhandler *handler))
MPI_X(Comm_set_errhandler, (MPI_Comm comm, MPI_Errhandler handler))
MPI_X(Comm_get_errhandler, (MPI_Comm comm, MPI_Errhandler *handler))
MPI_X(Errhandler_free, (MPI_Errhandler *handler))
MPI_X(Error_string, (int code, char *text, int *length))
MPI_X(Error_class, (int code, int *error_class))

/* Sends and receives */
MPI_X(Send, (const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm))
MPI_X(Bsend, (const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm))
MPI_X(Ssend, (const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm))
MPI_X(Rsend, (const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm))
MPI_X(Isend, (const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
      MPI_Request *request))
MPI_X(Ibsend, (const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
      MPI_Request *request))
MPI_X(Issend, (const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
      MPI_Request *request))
MPI_X(Irsend, (const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
      MPI_Request *request))
MPI_X(Send_init, (const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
      MPI_Request *request))
MPI_X(Bsend_init, (const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
      MPI_Request *request))
MPI_X(Ssend_init, (const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
      MPI_Request *request))
MPI_X(Rsend_init, (const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
      MPI_Request *request))
MPI_X(Recv, (void *buf, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
      MPI_Status *status))
MPI_X(Irecv, (void *buf, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
      MPI_Request *request))
MPI_X(Recv_init, (void *buf, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
      MPI_Request *request))
MPI_X(Sendrecv, (const void *sendbuf, int sendcount, MPI_Datatype sendtype, int dest, int sendtag,
      void *recvbuf, int recvcount, MPI_Datatype recvtype, int source, int recvtag, MPI_Comm comm,
      MPI_Status *status))
MPI_X(Sendrecv_replace, (void *buf, int count, MPI_Datatype type, int dest, int sendtag, int source,
      int recvtag, MPI_Comm comm, MPI_Status *status))
MPI_X(Probe, (int source, int tag, MPI_Comm comm, MPI_Status *status))
MPI_X(Iprobe, (int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status))
MPI_X(Buffer_attach, (void *buffer, int size))
MPI_X(Buffer_detach, (void *buffer_address, int *size))

/* Requests and statuses. A status array is a pointer here, since it may be MPI_STATUSES_IGNORE */
MPI_X(Start, (MPI_Request *request))
MPI_X(Startall, (int count, MPI_Request requests[]))
MPI_X(Wait, (MPI_Request *request, MPI_Status *status))
MPI_X(Test, (MPI_Request *request, int *flag, MPI_Status *status))
MPI_X(Waitany, (int count, MPI_Request requests[], int *which, MPI_Status *status))
MPI_X(Testany, (int count, MPI_Request requests[], int *which, int *flag, MPI_Status *status))
MPI_X(Waitall, (int count, MPI_Request requests[], MPI_Status *statuses))
MPI_X(Testall, (int count, MPI_Request requests[], int *flag, MPI_Status *statuses))
MPI_X(Waitsome, (int count, MPI_Request requests[], int *done, int indices[], MPI_Status *statuses))
MPI_X(Testsome, (int count, MPI_Request requests[], int *done, int indices[], MPI_Status *statuses))
MPI_X(Cancel, (MPI_Request *request))
MPI_X(Request_free, (MPI_Request *request))
MPI_X(Get_count, (const MPI_Status *status, MPI_Datatype type, int *count))
MPI_X(Get_elements, (const MPI_Status *status, MPI_Datatype type, int *count))
MPI_X(Test_cancelled, (const MPI_Status *status, int *flag))

/* Datatypes */
MPI_X(Type_contiguous, (int count, MPI_Datatype old, MPI_Datatype *type))
MPI_X(Type_vector, (int count, int length, int stride, MPI_Datatype old, MPI_Datatype *type))
MPI_X(Type_indexed, (int count, const int lengths[], const int offsets[], MPI_Datatype old,
      MPI_Datatype *type))
MPI_X(Type_create_hvector, (int count, int length, MPI_Aint stride, MPI_Datatype old,
      MPI_Datatype *type))
MPI_X(Type_create_hindexed, (int count, const int lengths[], const MPI_Aint offsets[],
      MPI_Datatype old, MPI_Datatype *type))
MPI_X(Type_create_struct, (int count, const int lengths[], const MPI_Aint offsets[],
      const MPI_Datatype types[], MPI_Datatype *type))
MPI_X(Type_create_resized, (MPI_Datatype old, MPI_Aint lb, MPI_Aint extent, MPI_Datatype *type))
MPI_X(Type_commit, (MPI_Datatype *type))
MPI_X(Type_free, (MPI_Datatype *type))
MPI_X(Type_size, (MPI_Datatype type, int *size))
MPI_X(Type_get_extent, (MPI_Datatype type, MPI_Aint *lb, MPI_Aint *extent))
MPI_X(Get_address, (const void *location, MPI_Aint *address))
MPI_X(Pack, (const void *buf, int count, MPI_Datatype type, void *packed, int size, int *position,
      MPI_Comm comm))
MPI_X(Unpack, (const void *packed, int size, int *position, void *buf, int count, MPI_Datatype type,
      MPI_Comm comm))
MPI_X(Pack_size, (int count, MPI_Datatype type, MPI_Comm comm, int *size))

/* Collectives */
MPI_X(Barrier, (MPI_Comm comm))
MPI_X(Bcast, (void *buf, int count, MPI_Datatype type, int root, MPI_Comm comm))
MPI_X(Gather, (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
      int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm))
MPI_X(Gatherv, (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
      const int recvcounts[], const int displs[], MPI_Datatype recvtype, int root, MPI_Comm comm))
MPI_X(Scatter, (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
      int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm))
MPI_X(Scatterv, (const void *sendbuf, const int sendcounts[], const int displs[],
      MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, int root,
      MPI_Comm comm))
MPI_X(Allgather, (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
      int recvcount, MPI_Datatype recvtype, MPI_Comm comm))
MPI_X(Allgatherv, (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
      const int recvcounts[], const int displs[], MPI_Datatype recvtype, MPI_Comm comm))
MPI_X(Alltoall, (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
      int recvcount, MPI_Datatype recvtype, MPI_Comm comm))
MPI_X(Alltoallv, (const void *sendbuf, const int sendcounts[], const int senddispls[],
      MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int displs[],
      MPI_Datatype recvtype, MPI_Comm comm))
MPI_X(Reduce, (const void *sendbuf, void *recvbuf, int count, MPI_Datatype type, MPI_Op op,
      int root, MPI_Comm comm))
MPI_X(Allreduce, (const void *sendbuf, void *recvbuf, int count, MPI_Datatype type, MPI_Op op,
      MPI_Comm comm))
MPI_X(Scan, (const void *sendbuf, void *recvbuf, int count, MPI_Datatype type, MPI_Op op,
      MPI_Comm comm))
MPI_X(Reduce_scatter, (const void *sendbuf, void *recvbuf, const int recvcounts[],
      MPI_Datatype type, MPI_Op op, MPI_Comm comm))
MPI_X(Op_create, (MPI_User_function *function, int commutes, MPI_Op *op))
MPI_X(Op_free, (MPI_Op *op))

/* Groups */
MPI_X(Group_size, (MPI_Group group, int *size))
MPI_X(Group_rank, (MPI_Group group, int *rank))
MPI_X(Group_translate_ranks, (MPI_Group from, int count, const int ranks[], MPI_Group to,
      int translated[]))
MPI_X(Group_compare, (MPI_Group a, MPI_Group b, int *result))
MPI_X(Group_union, (MPI_Group a, MPI_Group b, MPI_Group *group))
MPI_X(Group_intersection, (MPI_Group a, MPI_Group b, MPI_Group *group))
MPI_X(Group_difference, (MPI_Group a, MPI_Group b, MPI_Group *group))
MPI_X(Group_incl, (MPI_Group old, int count, const int ranks[], MPI_Group *group))
MPI_X(Group_excl, (MPI_Group old, int count, const int ranks[], MPI_Group *group))
MPI_X(Group_range_incl, (MPI_Group old, int count, int ranges[][3], MPI_Group *group))
MPI_X(Group_range_excl, (MPI_Group old, int count, int ranges[][3], MPI_Group *group))
MPI_X(Group_free, (MPI_Group *group))

/* Communicators */
MPI_X(Comm_size, (MPI_Comm comm, int *size))
MPI_X(Comm_rank, (MPI_Comm comm, int *rank))
MPI_X(Comm_group, (MPI_Comm comm, MPI_Group *group))
MPI_X(Comm_compare, (MPI_Comm a, MPI_Comm b, int *result))
MPI_X(Comm_dup, (MPI_Comm old, MPI_Comm *comm))
MPI_X(Comm_create, (MPI_Comm old, MPI_Group group, MPI_Comm *comm))
MPI_X(Comm_split, (MPI_Comm old, int color, int key, MPI_Comm *comm))
MPI_X(Comm_free, (MPI_Comm *comm))
MPI_X(Comm_test_inter, (MPI_Comm comm, int *flag))
MPI_X(Comm_remote_size, (MPI_Comm comm, int *size))
MPI_X(Comm_remote_group, (MPI_Comm comm, MPI_Group *group))
MPI_X(Intercomm_create, (MPI_Comm local, int leader, MPI_Comm peers, int remote_leader, int tag,
      MPI_Comm *comm))
MPI_X(Intercomm_merge, (MPI_Comm inter, int high, MPI_Comm *comm))

/* Attributes */
MPI_X(Comm_create_keyval, (MPI_Comm_copy_attr_function *on_copy,
      MPI_Comm_delete_attr_function *on_delete, int *key, void *state))
MPI_X(Comm_free_keyval, (int *key))
MPI_X(Comm_set_attr, (MPI_Comm comm, int key, void *value))
MPI_X(Comm_get_attr, (MPI_Comm comm, int key, void *value, int *flag))
MPI_X(Comm_delete_attr, (MPI_Comm comm, int key))

/* Topologies */
MPI_X(Dims_create, (int size, int ndims, int dims[]))
MPI_X(Topo_test, (MPI_Comm comm, int *kind))
MPI_X(Cart_create, (MPI_Comm old, int ndims, const int dims[], const int periods[], int reorder,
      MPI_Comm *comm))
MPI_X(Cart_map, (MPI_Comm comm, int ndims, const int dims[], const int periods[], int *rank))
MPI_X(Cart_sub, (MPI_Comm old, const int remain[], MPI_Comm *comm))
MPI_X(Cartdim_get, (MPI_Comm comm, int *ndims))
MPI_X(Cart_get, (MPI_Comm comm, int room, int dims[], int periods[], int coords[]))
MPI_X(Cart_rank, (MPI_Comm comm, const int coords[], int *rank))
MPI_X(Cart_coords, (MPI_Comm comm, int rank, int room, int coords[]))
MPI_X(Cart_shift, (MPI_Comm comm, int direction, int steps, int *source, int *dest))
MPI_X(Graph_create, (MPI_Comm old, int nodes, const int ends[], const int edges[], int reorder,
      MPI_Comm *comm))
MPI_X(Graph_map, (MPI_Comm comm, int nodes, const int ends[], const int edges[], int *rank))
MPI_X(Graphdims_get, (MPI_Comm comm, int *nodes, int *edges))
MPI_X(Graph_get, (MPI_Comm comm, int most_ends, int most_edges, int ends[], int edges[]))
MPI_X(Graph_neighbors_count, (MPI_Comm comm, int rank, int *count))
MPI_X(Graph_neighbors, (MPI_Comm comm, int rank, int room, int neighbors[]))

/* MPI-1's names that later versions have replaced */
MPI_X(Errhandler_create, (MPI_Handler_function *function, MPI_Errhandler *handler))
MPI_X(Errhandler_set, (MPI_Comm comm, MPI_Errhandler handler))
MPI_X(Errhandler_get, (MPI_Comm comm, MPI_Errhandler *handler))
MPI_X(Address, (const void *location, MPI_Aint *address))
MPI_X(Type_hvector, (int count, int length, MPI_Aint stride, MPI_Datatype old, MPI_Datatype *type))
MPI_X(Type_hindexed, (int count, const int lengths[], const MPI_Aint offsets[], MPI_Datatype old,
      MPI_Datatype *type))
MPI_X(Type_struct, (int count, const int lengths[], const MPI_Aint offsets[],
      const MPI_Datatype types[], MPI_Datatype *type))
MPI_X(Type_extent, (MPI_Datatype type, MPI_Aint *extent))
MPI_X(Type_lb, (MPI_Datatype type, MPI_Aint *lb))
MPI_X(Type_ub, (MPI_Datatype type, MPI_Aint *ub))
MPI_X(Keyval_create, (MPI_Copy_function *on_copy, MPI_Delete_function *on_delete, int *key,
      void *state))
MPI_X(Keyval_free, (int *key))
MPI_X(Attr_put, (MPI_Comm comm, int key, void *value))
MPI_X(Attr_get, (MPI_Comm comm, int key, void *value, int *flag))
MPI_X(Attr_delete, (MPI_Comm comm, int key))

#undef MPI_X

#ifdef __cplusplus
}
#endif

#endif
