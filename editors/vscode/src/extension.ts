// Runs `rafter lsp` for C, C++, CUDA, HIP, OpenCL and Fortran files, and starts it again when its settings or the
// workspace's trust change.
import * as os from "node:os";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

import { planLaunch } from "./launch";

let client: LanguageClient | undefined;
// Restarts queue up behind each other, so that two servers never run at once.
let lastRestart = Promise.resolve();

function newClient(outputChannel: vscode.LogOutputChannel): LanguageClient {
  const settings = vscode.workspace.getConfiguration("rafter");
  const { command, args, cwd } = planLaunch({
    pathSetting: settings.inspect("path"),
    argumentsSetting: settings.inspect("arguments"),
    isTrusted: vscode.workspace.isTrusted,
    folder: vscode.workspace.workspaceFolders?.[0]?.uri.fsPath,
    home: os.homedir(),
    searchPath: process.env.PATH ?? "",
  });
  const documentSelector = ["file", "untitled"].flatMap((scheme) => [
    ...["c", "cpp", "cuda-cpp", "FortranFreeForm", "FortranFixedForm"].map((language) => ({ scheme, language })),
    { scheme, pattern: "**/*.{hip,cl,f,F,for,f90,F90,f95,F95,f03,F03,f08,F08}" },
  ]);
  return new LanguageClient("rafter", "Rafter", { command, args, options: { cwd } }, { documentSelector, outputChannel });
}

async function stop(): Promise<void> {
  const stopping = client;
  client = undefined;
  if (stopping?.isRunning()) await stopping.dispose();
}

async function report(error: unknown): Promise<void> {
  const message = error instanceof Error ? error.message : String(error);
  if (await vscode.window.showErrorMessage(`Rafter: ${message}`, "Open Settings"))
    await vscode.commands.executeCommand("workbench.action.openSettings", "rafter");
}

function restart(log: vscode.LogOutputChannel): Promise<void> {
  lastRestart = lastRestart
    .then(async () => {
      await stop();
      client = newClient(log);
      await client.start();
    })
    .catch((error: unknown) => void report(error));
  return lastRestart;
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("Rafter", { log: true });
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("rafter.restart", () => restart(log)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => restart(log)),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (["rafter.path", "rafter.arguments"].some((name) => change.affectsConfiguration(name))) await restart(log);
    }),
  );
  await restart(log);
}

export async function deactivate(): Promise<void> {
  await lastRestart;
  await stop();
}
