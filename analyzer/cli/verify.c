/* rafter verify: runs a function, and holds the prediction against it. */
#include "analyzer/cli/request.h"
#include "analyzer/report/verification.h"

/* The model's options that a run on one core, from empty caches, cannot bear out. */
static bool check_options(const Options *options, Error *err) {
    const AnalysisOptions *analysis = &options->analysis;
    const char *name = options->targets.count > 1                    ? "a second `--target`"
                       : analysis->threads != 1 && analysis->threads ? "`--threads`"
                       : analysis->ranks > 1                         ? "`--ranks`"
                       : analysis->warm                              ? "`--warm`"
                       : analysis->schedule == SCHEDULE_BEST         ? "`--schedule best`"
                                                                     : NULL;
    if (!name)
        return true;
    error_set(err, NO_LOC, "`rafter verify` runs the code as written, once, on one core, so it does not take %s", name);
    return error_remedy(err, "leave it out");
}

/* Code is run only if the user has named it, or there is no other. */
static bool check_choice(Arena *arena, const Options *options, const Frontend *frontend, Error *err) {
    enum { MOST_NAMES = 8 };
    StringList names = {0};
    VEC_EACH (function, frontend->functions)
        if (names.count < MOST_NAMES)
            VEC_PUSH(arena, names, arena_printf(arena, "`%s`", function->nest->name));
    if (options->functions.count || names.count == 1)
        return true;
    error_set(err, NO_LOC, "`rafter verify` needs to know which function to run");
    return error_remedy(err, "add `--function NAME`%s%s%s", names.count ? "; these have loops: " : "",
                        strings_join(arena, &names, ", "), frontend->functions.count > MOST_NAMES ? ", ..." : "");
}

static int run_verify(Arena *arena, const Options *options, Error *err) {
    PipelineRequest pipeline = request_from_options(arena, options);
    bool is_usable = request_has_files(options, &pipeline, err) && check_options(options, err);
    const Target *target = is_usable ? pipeline_target(arena, &pipeline, err) : NULL;
    if (!target)
        return STATUS_BAD_INPUT;
    pipeline.source.will_run = true;
    const Frontend *frontend = frontend_load(arena, &pipeline.source);
    if (frontend->errors.count)
        return request_print_errors(arena, options, frontend);
    if (!request_can_run(options, frontend, err) || !check_choice(arena, options, frontend, err))
        return STATUS_BAD_INPUT;

    VerificationList list = {0};
    Status status = STATUS_DONE;
    VEC_EACH (function, frontend->functions) {
        command_print_note(options, "compiling and running `%s` on this machine", function->nest->name);
        VerifyRequest request = {frontend, function, target, &options->verify, progress_start(arena, "verifying")};
        Error failure = {0};
        const Verification *verification = verify_function(arena, &request, &failure);
        if (!verification) {
            command_print_error(options, &failure);
            status = STATUS_BAD_INPUT;
            continue;
        }
        VEC_PUSH(arena, list, verification);
        if (verification->agreement == AGREEMENT_NO && status == STATUS_DONE)
            status = STATUS_GATE_FAILED;
    }
    Text out = {.arena = arena};
    View view = request_view(options);
    if (options->format == FORMAT_JSON)
        verification_write_json(&out, target, &list);
    else
        verification_write_text(&out, &list, &view);
    Status written = list.count ? command_write(arena, options, &out, err) : STATUS_DONE;
    return written != STATUS_DONE ? written : status;
}

const Command verify_command = {
    .id = COMMAND_VERIFY,
    .name = "verify",
    .usage = "FILE... --function NAME [OPTIONS] [-- COMPILER FLAGS]",
    .summary = "run a function, and hold the prediction against it",
    .details = "Compiles the function with counters and RUNS it, with your rights, so use it only on code that you "
               "trust. It is called from your own `main` if the files have one and no size is set, and otherwise on "
               "generated arguments. Shows predicted against counted FLOPs and simulated traffic for each loop, and "
               "the measured trip counts and branch frequencies as comments to paste. If the target is this machine, "
               "it also times an optimised build. The exit status is 1 if the prediction is wrong.",
    .examples = "rafter verify matmul.c --function matmul --set n=300\n"
                "rafter verify solver.c main.c --function sweep --argument mesh.dat\n",
    .formats = FORMAT_BIT(FORMAT_JSON),
    .run = run_verify,
};
