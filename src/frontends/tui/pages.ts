import { version } from "../../../package.json";
import type { App } from "../../app";
import type { AgentEvent } from "../../domain/event";
import type { Conversation } from "./state/conversation";

/** How much of a conversation is drawn again. More would push the user's own history out of the scrollback. */
const RESUMED_ROWS = 1000;
const REWOUND_ROWS = 30;

/** How a page begins: with the banner, and with the conversation so far. */
export class Pages {
  /** What is said before the theme is known. Nothing once the banner is drawn. */
  private early: AgentEvent[] | undefined = [];
  /** The one on the screen. */
  private session: string | undefined;

  constructor(private readonly conversation: Conversation) {}

  /** Whether the event must wait for the banner, and so is kept here. */
  holds(event: AgentEvent): boolean {
    return this.early?.push(event) !== undefined;
  }

  /** Begins the first page, unless that has been done. A question may need it before the app has started. */
  greet(app: App | undefined): void {
    if (!this.early) return;
    this.banner(app);
    this.release();
  }

  /** Shows what was held back. Entries are left to `show`. */
  release(): void {
    for (const event of this.early ?? []) if (!("seq" in event)) this.conversation.apply(event, 0);
    this.early = undefined;
  }

  /** What is printed cannot be changed, so a conversation that takes the place of another starts on a new page. */
  show(app: App): void {
    const [before, { session }] = [this.session, app.status()];
    this.session = session;
    const entries = app.entries();
    const isCleared = !entries.some(({ type }) => type === "user");
    if (before && (this.conversation.isUsed || isCleared)) {
      this.conversation.newPage();
      if (before === session) this.conversation.add({ kind: "notice", level: "info", text: "Rewound." });
      else this.banner(app);
    }
    this.conversation.replace(entries, before === session ? REWOUND_ROWS : RESUMED_ROWS);
  }

  private banner(app: App | undefined): void {
    const { root = "", home = "" } = app?.project ?? {};
    const place = root && (`${root}/`.startsWith(`${home}/`) ? `~${root.slice(home.length)}` : root);
    this.conversation.add({ kind: "banner", caption: `v${version}  ${place}` });
  }
}
