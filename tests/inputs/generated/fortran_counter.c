/* fortran_counter.c: counts what a generated Fortran program really does. Fortran cannot align an array, so each is
 * placed in a slot that starts on a line. Work space and temporaries are used in turn, and share slot 0. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE = 64, SLOTS = 16, SLOT_LINES = 4096, SOURCE_LINES = 1 << 16 };

typedef struct {
    intptr_t start, end;
} Range;

static struct {
    Range slots[SLOTS];
    char seen[SLOTS][SLOT_LINES];
    long flops, lines, trips[SOURCE_LINES];
} now;

/* The last slot is another name for the first. */
void fortran_place(int slot, intptr_t address, int bytes) {
    now.slots[slot] = (Range){address, address + bytes};
    if (slot) memset((void *)address, 0, bytes);
}

void fortran_trip(int line) { now.trips[line]++; }

void fortran_see(intptr_t address, int bytes, int flops) {
    now.flops += flops;
    for (intptr_t at = address; at < address + bytes; at += 4) {
        int slot = SLOTS - 1;
        while (at < now.slots[slot].start || at >= now.slots[slot].end)
            if (--slot < 0) abort();
        char *seen = &now.seen[slot % (SLOTS - 1)][(at - now.slots[slot].start) / LINE];
        now.lines += !*seen;
        *seen = 1;
    }
}

/* Prints the counts as a JSON object and a comma, and starts again. */
void fortran_report(void) {
    printf("{\"flops\": %ld, \"footprint_bytes\": %ld, \"caches\": [], \"trips\": {", now.flops, LINE * now.lines);
    const char *comma = "";
    for (int line = 0; line < SOURCE_LINES; line++)
        if (now.trips[line]) printf("%s\"%d\": %ld", comma, line, now.trips[line]), comma = ", ";
    printf("}},\n");
    memset(&now, 0, sizeof now);
}
