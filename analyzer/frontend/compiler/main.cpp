/* rafter-compile DESCRIPTOR CLANG_ARGUMENTS...: `clang -emit-llvm -c` and rafter-index from one parse. The bitcode is
 * printed, and the index goes to the descriptor, unless that is -1. It is also the module rafter-compile.so.
 *
 * It exits with MODULE_DECLINED if the arguments are wrong or ask for more; Clang itself is then run.
 * This is C++ because Clang has no C interface that generates code. */
#include "analyzer/frontend/indexer/write.h"
#include "analyzer/system/module.h"

#include <clang/Basic/Stack.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/ASTUnit.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Tooling/Tooling.h>
#include <llvm-c/Target.h>
#include <llvm/Config/llvm-config.h>
#include <unistd.h>

/* libclang's handle of a syntax tree, which it offers no way to make. This is its layout in tools/libclang of the
 * versions that cmake/Dependencies.cmake admits. The indexer's calls read only the tree. */
struct CXTranslationUnitImpl {
    void *index;
    clang::ASTUnit *tree;
    void *unused[16];
};

namespace {

/* Whether it has none of the options that Clang's own `main` acts on, and its library does not. */
bool is_plain(clang::CompilerInvocation &call) {
    const clang::FrontendOptions &options = call.getFrontendOpts();
    /* Clang's driver adds this one for CUDA. It is for a pass, and none runs. */
    bool tunes_llvm = llvm::any_of(
        options.LLVMArgs, [](const std::string &word) { return word != "-enable-memcpyopt-without-libcalls"; });
    return options.ProgramAction == clang::frontend::EmitBC && options.Inputs.size() == 1 && !tunes_llvm &&
           options.Plugins.empty() && options.AddPluginActions.empty() && options.TimeTracePath.empty() &&
           call.getCodeGenOpts().PassPlugins.empty() && call.getHeaderSearchOpts().VFSOverlayFiles.empty() &&
           call.getFileSystemOpts().WorkingDir.empty();
}

/* NULL if the file could not be read. Nothing is ever freed, since that would only cost time. */
clang::ASTUnit *compile(const std::shared_ptr<clang::CompilerInvocation> &call,
                        const std::shared_ptr<clang::PCHContainerOperations> &containers,
                        clang::FrontendAction *action) {
    call->getCodeGenOpts().ClearASTBeforeBackend = false;
#if LLVM_VERSION_MAJOR >= 22
    auto options = std::make_shared<clang::DiagnosticOptions>(call->getDiagnosticOpts());
    auto messages = clang::CompilerInstance::createDiagnostics(*llvm::vfs::getRealFileSystem(), *options);
    return clang::ASTUnit::LoadFromCompilerInvocationAction(call, containers, options, messages, action, nullptr,
                                                            false);
#else
    auto messages = clang::CompilerInstance::createDiagnostics(&call->getDiagnosticOpts());
    return clang::ASTUnit::LoadFromCompilerInvocationAction(call, containers, messages, action, nullptr, false);
#endif
}

struct JointAction : clang::tooling::ToolAction {
    int index_descriptor = -1;
    clang::EmitBCAction emit;

    bool runInvocation(std::shared_ptr<clang::CompilerInvocation> call, clang::FileManager *,
                       std::shared_ptr<clang::PCHContainerOperations> containers,
                       clang::DiagnosticConsumer *on_arguments) override {
        if (on_arguments->getNumErrors()) /* which do not stop a tool as they stop Clang */
            return false;
        call->getPreprocessorOpts().DetailedRecord = index_descriptor >= 0;
        CXTranslationUnitImpl unit = {nullptr, is_plain(*call) ? compile(call, containers, &emit) : nullptr, {}};
        if (!unit.tree || (index_descriptor >= 0 && !index_write(&unit, index_descriptor)))
            return false;
        _exit(unit.tree->getDiagnostics().hasErrorOccurred() ? MODULE_BAD_INPUT : 0);
    }
};

} // namespace

int module_main(int argc, char **argv) {
    if (argc < 2)
        return MODULE_DECLINED;
    clang::noteBottomOfStack();
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmParsers();
    JointAction action;
    action.index_descriptor = static_cast<int>(strtol(argv[1], nullptr, 10));
    std::vector<std::string> words(argv + 1, argv + argc);
    words[0] = RAFTER_CLANG;
    llvm::IntrusiveRefCntPtr<clang::FileManager> files(new clang::FileManager(clang::FileSystemOptions()));
    clang::tooling::ToolInvocation tool(words, &action, files.get(), std::make_shared<clang::PCHContainerOperations>());
    clang::DiagnosticConsumer counter;
    tool.setDiagnosticConsumer(&counter);
    tool.run();
    return MODULE_DECLINED;
}

int main(int argc, char **argv) { return module_main(argc, argv); }
