/* Rank 1 registers awkward memory, and sends from it or receives into it. Rank 0 echoes. */
#include "scenario.h"

/* The card fetches a message of LENGTH bytes, and one of SHORT rides in the doorbell. */
enum { LENGTH = 64, SHORT = 16 };

static line *l;

static void echo(void) {
    while (await(l, VIP_INFINITE) == VIP_SUCCESS) {
        static char copy[64];
        static VIP_MEM_HANDLE handle;
        size_t length = l->receive.CS.Length;
        handle = handle ? handle : register_memory(copy, sizeof copy, VIP_FALSE);
        memcpy(copy, l->letter, length);
        expect_letter(l);
        send_bytes(l, copy, length, handle);
    }
    exit(0);
}

static void start(void) {
    l = open_line("pinning");
    if (RANK == 0) echo();
    send_nothing(l);
    CHECK(await(l, VIP_INFINITE));
}

/* LENGTH bytes go from one region to the other, by way of rank 0. */
static void bounce(const void *from, VIP_MEM_HANDLE source, void *to, VIP_MEM_HANDLE target) {
    post_receive(l, to, LENGTH, target);
    send_bytes(l, from, LENGTH, source);
    CHECK(await(l, VIP_INFINITE));
}

static int shared_mappings(void) {
    char text[512];
    int count = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(text, sizeof text, maps)) count += strstr(text, "scivia-pinned") != NULL;
    fclose(maps);
    return count;
}

static char *map_page(int sharing, void *address) {
    int flags = sharing | MAP_ANONYMOUS | (address ? MAP_FIXED : 0);
    return mmap(address, PAGE, PROT_READ | PROT_WRITE, flags, -1, 0);
}

static int descend(int depth) {
    volatile char frame[PAGE] = {1};
    return depth ? descend(depth - 1) + frame[0] : 0;
}

static void kinds(void) {
    static const char constant[LENGTH] = "const";
    static char statics[3 * PAGE];
    char stack[LENGTH + 2], *heap = malloc(3 * PAGE), *places[] = {statics + PAGE - 3, stack + 1, heap + PAGE - 3};
    start();
    int before = shared_mappings();
    VIP_MEM_HANDLE source = register_memory((void *)constant, sizeof constant, VIP_FALSE);
    for (int i = 0; i < 3; i++) {
        char *place = places[i];
        memset(place, '.', LENGTH + 2);
        VIP_MEM_HANDLE first = register_memory(place, 5, VIP_TRUE);
        VIP_MEM_HANDLE second = register_memory(place + 1, LENGTH, VIP_TRUE);
        CHECK(VipDeregisterMem(nic, place, first));
        bounce(constant, source, place + 1, second);
        EXPECT(descend(100) == 100);
        CHECK(VipDeregisterMem(nic, place + 1, second));
        EXPECT(memcmp(place + 1, constant, LENGTH) == 0 && *place == '.' && place[LENGTH + 1] == '.');
    }
    CHECK(VipDeregisterMem(nic, (void *)constant, source));
    EXPECT(shared_mappings() == before);

    VIP_MEM_ATTRIBUTES attributes = {ptag, VIP_TRUE, VIP_TRUE};
    char *hole = map_page(MAP_PRIVATE, NULL);
    munmap(hole, PAGE);
    EXPECT(VipRegisterMem(nic, hole, 1, &attributes, &source) == VIP_INVALID_PARAMETER);
}

static void stale(void) {
    start();
    for (int i = 0; i < 2; i++) {
        char *page = strcpy(map_page(i ? MAP_SHARED : MAP_PRIVATE, NULL), "older");
        VIP_MEM_HANDLE old = register_memory(page, PAGE, VIP_TRUE);
        strcpy(map_page(MAP_PRIVATE, page), "newer");
        VIP_MEM_HANDLE new = register_memory(page, PAGE, VIP_TRUE);
        bounce(page, old, page + LENGTH, new);
        bounce(page, new, page + 2 * LENGTH, old);
        EXPECT(strcmp(page + LENGTH, "older") == 0 && page[2 * LENGTH] == 0);
    }
}

static void expect_short_echo(const char *from, VIP_MEM_HANDLE source, const char *text) {
    memset(l->letter, 0, SHORT);
    expect_letter(l);
    send_bytes(l, from, SHORT, source);
    CHECK(await(l, VIP_INFINITE));
    EXPECT(memcmp(l->letter, text, SHORT) == 0);
}

/* The message lies across a private page and a shared one. */
static void stale_short(void) {
    const char *older = "older, and short", *newer = "NEWER; AND BRIEF";
    char *pages = mmap(NULL, 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *text = pages + PAGE - 5;
    start();
    map_page(MAP_PRIVATE, pages), map_page(MAP_SHARED, pages + PAGE);
    VIP_MEM_HANDLE old = register_memory(text, SHORT, VIP_FALSE);
    memcpy(text, older, SHORT);
    mprotect(pages, 2 * PAGE, PROT_NONE);
    expect_short_echo(text, old, older);
    map_page(MAP_PRIVATE, pages), map_page(MAP_PRIVATE, pages + PAGE);
    VIP_MEM_HANDLE new = register_memory(memcpy(text, newer, SHORT), SHORT, VIP_FALSE);
    expect_short_echo(text, old, older);
    expect_short_echo(text, new, newer);
    munmap(pages, 2 * PAGE);
    expect_short_echo(text, old, older);
    CHECK(VipDeregisterMem(nic, text, old));
    expect_short_echo(text, new, newer);
}

static void forks(void) {
    char stack[2 * LENGTH] = "stack", *shared = map_page(MAP_SHARED, NULL);
    int status;
    start();
    VIP_MEM_HANDLE own = register_memory(stack, sizeof stack, VIP_TRUE);
    VIP_MEM_HANDLE common = register_memory(shared, PAGE, VIP_TRUE);
    if (fork() == 0) {
        EXPECT(strcmp(stack, "stack") == 0);
        strcpy(stack, "spoilt");
        strcpy(shared, "child");
        open_nic();
        register_memory(stack, sizeof stack, VIP_TRUE);
        exit(0);
    }
    EXPECT(wait(&status) > 0 && status == 0 && system("exit 3") == 3 << 8);
    bounce(shared, common, stack + LENGTH, own);
    EXPECT(strcmp(stack, "stack") == 0 && strcmp(stack + LENGTH, "child") == 0);
}

static volatile struct {
    long count, stop;
    char buffer[8];
} ALIGNED busy;

static void *count_up(void *unused) {
    long count = 0;
    for (; !busy.stop; count++) {
        busy.count++;
        if (count % 1000 == 0) usleep(50);
    }
    EXPECT(busy.count == count);
    return unused;
}

static void *pin_own_stack(void *unused) {
    char top[8];
    register_memory(top, sizeof top, VIP_TRUE);
    return unused;
}

static void neighbours(void) {
    pthread_t thread;
    start();
    pthread_create(&thread, NULL, count_up, NULL);
    for (int i = 0; i < 50; i++)
        CHECK(VipDeregisterMem(nic, (void *)busy.buffer, register_memory((void *)busy.buffer, 8, VIP_TRUE)));
    busy.stop = 1;
    pthread_join(thread, NULL);
    /* The word that a join waits on lies at the top of the thread's stack. */
    pthread_create(&thread, NULL, pin_own_stack, NULL);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv) {
    const scenario all[] = {SCENARIO(kinds), SCENARIO(stale), SCENARIO(stale_short), SCENARIO(forks),
                            SCENARIO(neighbours)};
    return play(argv[argc - 1], all);
}
