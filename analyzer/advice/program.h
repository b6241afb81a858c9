/* program.h: the nests of a program, ranked by their shares of its entry's time. */
#pragma once

#include "analyzer/advice/subjects.h"

/* Whether the shares can be gone by. They cannot without an entry that stands for the program, or where assumed sizes
 * keep most of its loops from running. */
bool program_is_ranked(Arena *arena, const Frontend *frontend, const Report *report);

/* Each nest that the entry runs, once, in its costliest call and with the time of all; costliest first. Loops that only
 * repeat or drive kernels are looked through. `entry` has its function, its source and `is_assumed`.
 * A nest's `weight` is its `time_share`; at assumed sizes it leaves out set-up, and for one with FLOPs the nests
 * without.
 */
SubjectList program_subjects(Arena *arena, Subject entry, double speed_up);

/* Whether `loop` is serial, and no address or bound in `nodes` has its iterator; with `guards_count`, no guard either.
 */
bool program_loop_repeats(const Node *loop, NodeList nodes, bool guards_count);

/* Whether it is incomplete, as one that reads its input as it goes is, and holds a numerical nest that is not. */
bool program_loop_hides_kernels(const LoopReport *loop);

/* Whether a loop of the source at this place is the subject's, or lies in it. */
bool program_subject_holds(const Subject *subject, SourceLoc loop);

/* The function that a finding on the subject goes by: the one that has its text, unless `steps` need the entry's names
 * for arrays, or a loop of a caller. */
const char *program_owner(const Subject *subject, StepList steps);
