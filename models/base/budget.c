#include "models/base/budget.h"

#include "models/base/parallel.h"

#include <stdatomic.h>

/* Shares are added as integers, so that their order does not matter. */
enum { PARTS = 1 << 24 };

typedef struct {
    bool was_short;
    int64_t parts;
} JobExpense;

typedef struct {
    BudgetedJob *job;
    void *context;
    int64_t allowed;
    _Atomic int64_t spent; /* by the jobs that have ended */
    JobExpense *expenses;
} FileBudget;

static int64_t run(Arena *arena, FileBudget *file, size_t index, bool is_short) {
    file->expenses[index] = (JobExpense){is_short, (int64_t)(PARTS * file->job(arena, index, is_short, file->context))};
    return file->expenses[index].parts;
}

static void run_on_a_guess(Arena *arena, size_t index, void *context) {
    FileBudget *file = context;
    int64_t parts = run(arena, file, index, file->spent > file->allowed);
    file->spent += parts;
}

/* A job does not wait for those before it, but goes by the ones that have ended. The few that guessed wrong, around the
 * one that spends the last of the budget, are run again. */
void budget_for(Arena *arena, size_t count, int threads, size_t files, BudgetedJob *job, void *context) {
    FileBudget file = {job, context, PARTS * (int64_t)files, .expenses = ARENA_ARRAY(arena, JobExpense, count)};
    parallel_for(arena, count, threads, run_on_a_guess, &file);
    int64_t spent = 0;
    for (size_t k = 0; k < count; k++) {
        bool is_short = spent > file.allowed;
        spent += file.expenses[k].was_short == is_short ? file.expenses[k].parts : run(arena, &file, k, is_short);
    }
}
