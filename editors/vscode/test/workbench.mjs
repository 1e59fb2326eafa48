/** A page object for the VS Code window. */
export class Workbench {
  constructor(page) {
    this.page = page;
    this.keyboard = page.keyboard;
  }

  /** Returns the first visible element that matches selector and contains text. */
  findElement(selector, text) {
    return this.page.locator(selector).filter({ hasText: text, visible: true }).first();
  }

  waitForVisible(selector, text) {
    return this.findElement(selector, text).waitFor();
  }

  waitForHidden(selector, text) {
    return this.findElement(selector, text).waitFor({ state: "hidden" });
  }

  /** Repeats action until selector shows text, because VS Code drops input while it is busy or still starting. */
  async retryUntilVisible(action, selector, text) {
    for (let attempt = 1; ; attempt++) {
      const waitOptions = { timeout: attempt * 3000 };
      try {
        await action(waitOptions);
        return await this.findElement(selector, text).waitFor(waitOptions);
      } catch (error) {
        if (attempt === 8) {
          throw error;
        }
        await this.keyboard.press("Escape");
      }
    }
  }

  async pickItem(label) {
    await this.findElement(".quick-input-list .label-name", new RegExp(`^${label}$`)).click();
  }

  async quickOpen(query, label) {
    await this.retryUntilVisible(
      async (waitOptions) => {
        await this.keyboard.press("F1");
        await this.page.locator(".quick-input-box input").fill(query, waitOptions);
      },
      ".quick-input-list .label-name",
      new RegExp(`^${label}$`),
    );
    await this.pickItem(label);
  }

  runCommand(title) {
    return this.quickOpen(`>${title}`, title);
  }

  async openFile(name) {
    await this.findElement(".explorer-folders-view .label-name", name).dblclick();
    await this.waitForVisible(`.monaco-editor.focused[data-uri$="/${name}"]`);
  }

  waitForLine(text) {
    return this.waitForVisible(".view-line", text);
  }

  /** Moves the cursor to the start of the first match of text. */
  async moveCursorTo(text) {
    await this.keyboard.press("Control+Home");
    await this.keyboard.press("Control+f");
    await this.page.locator(".find-widget.visible .find-part textarea").fill(text);
    await this.waitForVisible(".find-widget .matchesCount", /\d+ of \d+/);
    await this.keyboard.press("Escape");
    await this.keyboard.press("ArrowLeft");
  }

  async showHover(text) {
    await this.retryUntilVisible(
      async () => {
        await this.keyboard.press("Control+k");
        await this.keyboard.press("Control+i");
      },
      ".monaco-hover",
      text,
    );
  }

  async applyCodeAction(title) {
    await this.retryUntilVisible(() => this.keyboard.press("Control+."), ".action-widget .monaco-list-row", title);
    // The menu ignores the pointer until it moves.
    await this.page.mouse.move(1, 1);
    await this.page.mouse.move(2, 2);
    await this.findElement(".action-widget .monaco-list-row", title).click();
  }

  waitForStatus(text) {
    return this.waitForVisible(`.statusbar-item[id="handoff.handoff.status"]`, text);
  }
}
