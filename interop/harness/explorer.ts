/** The explorer in a browser tab, driven by the roles and names that a user sees. */

import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import type { Browser, Locator, Page } from "playwright-core";

export class ExplorerTab {
  readonly page: Page;
  readonly catalog: Locator;
  readonly result: Locator;
  readonly question: Locator;

  private constructor(page: Page) {
    this.page = page;
    this.catalog = page.getByRole("navigation");
    this.result = page.getByRole("tabpanel", { name: "Result" });
    this.question = page.getByRole("form", { name: "Question" });
  }

  /**
   * The test fails on any exception or console error, which is also where a browser reports a violation of
   * the content security policy. It logs each failed request too, so `statuses` lists those to expect.
   */
  static async open(browser: Browser, test: TestContext, url: string, statuses: number[] = []) {
    const page = await browser.newPage();
    const problems: string[] = [];
    page.on("pageerror", (error) => problems.push(String(error)));
    page.on("console", (message) => {
      const status = message.text().match(/^Failed to load resource: .* status of (\d+)/)?.[1];
      if (message.type() === "error" && !statuses.includes(Number(status))) problems.push(message.text());
    });
    test.after(async () => {
      await page.close();
      assert.deepEqual(problems, []);
    });
    await page.goto(url);
    return new ExplorerTab(page);
  }

  link(name: string): Locator {
    return this.catalog.getByRole("link").filter({ has: this.page.getByText(name, { exact: true }) });
  }

  field(name: string): Locator {
    return this.page.getByRole("textbox", { name, exact: true });
  }

  press(name: string): Promise<void> {
    return this.page.getByRole("button", { name, exact: true }).click();
  }

  /** Opens an item, fills in its text fields and sends the request. */
  async send(name: string, values: Record<string, string> = {}): Promise<void> {
    await this.link(name).click();
    await this.page.locator(`nav [aria-current]:has-text("${name}")`).waitFor();
    for (const [label, value] of Object.entries(values)) await this.field(label).fill(value);
    await this.page.getByRole("button", { name: /^(Call|Read|Get)$/ }).click();
  }

  async connect(token: string): Promise<void> {
    await this.field("Token").fill(token);
    await this.press("Connect");
    await this.page.getByText("Connecting…").waitFor({ state: "detached" });
  }

  /** The text of the result, once the call has ended with this status. */
  async output(status = "Done"): Promise<string | null> {
    await this.page.getByRole("status").getByText(status).waitFor();
    return this.result.locator("pre").first().textContent();
  }

  /** The code under a tab. */
  async code(tab: string): Promise<string> {
    await this.page.getByRole("tab", { name: tab }).click();
    return this.page.getByRole("tabpanel", { name: tab }).locator("pre").innerText();
  }
}
