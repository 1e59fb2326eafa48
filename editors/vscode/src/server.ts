import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";
import { getProgramPath, getServerSettings, section } from "./settings";

/** The handoff/status notification. */
export interface Status {
  uri: string;
  handoff: boolean;
  contract: string;
  holds: number;
  exists: number;
  differs: number;
  unknown: number;
  summary: string;
}

/** The language server process, and the latest Status of each open document. */
export class Server implements vscode.Disposable {
  private readonly output = vscode.window.createOutputChannel("Handoff", { log: true });
  private readonly statuses = new Map<string, Status>();
  private readonly statusChanged = new vscode.EventEmitter<void>();
  private readonly subscriptions: vscode.Disposable;
  /** Undefined after a failed start. Chaining on it keeps starts and stops in order. */
  private client: Promise<LanguageClient | undefined>;

  readonly onDidChangeStatus = this.statusChanged.event;

  constructor(private readonly extensionPath: string) {
    this.client = this.start();
    this.subscriptions = vscode.Disposable.from(
      this.output,
      this.statusChanged,
      vscode.workspace.onDidCloseTextDocument((document) => this.statuses.delete(document.uri.toString())),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.sendSettings()),
      vscode.workspace.onDidChangeConfiguration(async (change) => {
        if (change.affectsConfiguration(`${section}.path`)) {
          await this.restart();
        } else if (change.affectsConfiguration(section)) {
          await this.sendSettings();
        }
      }),
    );
  }

  /** Returns the Status of document, or undefined if it is not a handoff. */
  getStatus(document: vscode.TextDocument | undefined): Status | undefined {
    const status = document && this.statuses.get(document.uri.toString());
    return status?.handoff ? status : undefined;
  }

  async execute<Result>(command: string, ...args: unknown[]): Promise<Result> {
    const client = await this.getRunningClient();
    return (await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: args })) as Result;
  }

  /** Returns the contract names that handoff.new accepts, from the initialize result. */
  async listContracts(): Promise<string[]> {
    const client = await this.getRunningClient();
    const experimental = client.initializeResult?.capabilities.experimental as { contracts?: string[] } | undefined;
    return experimental?.contracts ?? [];
  }

  async restart(): Promise<void> {
    this.client = this.stop().then(() => this.start());
    await this.client;
  }

  async stop(): Promise<void> {
    try {
      await (await this.client)?.dispose();
    } catch (error) {
      this.output.warn(`The server did not stop cleanly: ${String(error)}`);
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async getRunningClient(): Promise<LanguageClient> {
    const client = await this.client;
    if (!client) {
      throw new Error('The handoff server is not running. Check the setting handoff.path, then run "Handoff: Restart Server".');
    }
    return client;
  }

  private async start(): Promise<LanguageClient | undefined> {
    const client = new LanguageClient(
      section,
      "Handoff",
      // A relative command, and on Windows any bare name, is resolved against cwd, so cwd must not be the workspace.
      { command: getProgramPath(this.extensionPath), args: ["lsp", "--stdio"], options: { cwd: this.extensionPath } },
      {
        documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "markdown" })),
        initializationOptions: () => ({ ...getServerSettings(), status: true }),
        outputChannel: this.output,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
      },
    );
    client.onNotification("handoff/status", (status: Status) => {
      this.statuses.set(vscode.Uri.parse(status.uri).toString(), status);
      this.statusChanged.fire();
    });
    client.onDidChangeState(({ newState }) => {
      if (newState !== State.Running) {
        this.statuses.clear();
        this.statusChanged.fire();
      }
    });
    // LanguageClient reports a failed start to the user.
    return client.start().then(
      () => client,
      () => undefined,
    );
  }

  private async sendSettings(): Promise<void> {
    const client = await this.client;
    await client?.sendNotification(DidChangeConfigurationNotification.type, { settings: { [section]: getServerSettings() } });
  }
}
