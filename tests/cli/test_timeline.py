"""The page of a history, and what a pointer, a finger and the keyboard do on its timeline."""

import made_up
import stored_runs
from browser import PageTest, webdriver

CARD = ".timelines figure:first-child"
LEFT, RIGHT, HOME, END, ENTER, ESCAPE = "\ue012", "\ue014", "\ue011", "\ue010", "\ue007", "\ue00c"


def two_steps():
    """`axpy` triples at c100 and gains half at c295, where `dot` gains a third."""
    return [stored_runs.run(i, {"axpy": 100 if i < 100 else 300 if i < 295 else 450,
                                "dot": 60 if i < 295 else 80, "copy": 50, "fill": 40, "sum": 30})
            for i in range(300)]


class TimelineTest(PageTest):
    def show_history(self, runs, width=1280, expect=1):
        self.show(self.gpukit_json("history", stored_runs.save(self, runs), expect=expect), width)

    def readout(self):
        return self.find(f"{CARD} .readout").text

    def dots(self):
        return self.each(f"{CARD} .dots", "node.getAttribute('d').split('M').length - 1")

    def middle_of(self, selector):
        self.each(CARD, "node.scrollIntoView({block: 'center'})")
        box = self.each(f"{CARD} {selector}", "node.getBoundingClientRect()")[0]
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def mouse(self, kind, x, y, **more):
        self.browser.execute_cdp_cmd("Input.dispatchMouseEvent",
                                     {"type": f"mouse{kind}", "x": x, "y": y, **more})
        self.settle()

    def touch(self, *spots):
        """Puts a finger on the first spot, draws it over the others, and lifts it."""
        for i, (x, y) in enumerate(spots):
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {
                "type": "touchMove" if i else "touchStart", "touchPoints": [{"x": x, "y": y}]})
        self.browser.execute_cdp_cmd("Input.dispatchTouchEvent",
                                     {"type": "touchEnd", "touchPoints": []})
        self.settle()

    def press(self, keys):
        webdriver.ActionChains(self.browser, duration=0).send_keys(keys).perform()
        return self.readout()

    def test_the_first_screen_lists_what_fails_and_one_click_shows_each(self):
        for width in (1280, 400):
            self.show_history(two_steps(), width)
            rows = self.each(".leads tbody tr", "[...node.cells].map(cell => cell.textContent)")
            self.assertEqual([[row[0], *row[3:5]] for row in rows],
                             [[case, "c295", "4 cores, L2 512 KiB"] for case in ("axpy", "dot")])
            self.assertEqual(self.hidden(".leads td, nav a"), [])
            self.assertEqual(self.find(".bad summary").text, "2 slowdowns, grouped by commit")
            for row, case in ((2, "dot"), (1, "axpy"), (1, "axpy")):
                self.find(f".leads tr:nth-child({row}) a").click()
                self.settle()
                self.assertEqual(self.find(f"{CARD} h3").text, case)
                self.assertRegex(self.readout(), r"^\+\d.* in c295 .* fails")
                self.assertEqual(self.hidden(f"{CARD} .current, {CARD} .readout"), [])
                self.assertEqual(self.dots(), [45])

    def test_tables_put_what_fails_first_and_keep_their_headers_in_sight(self):
        self.show_history([stored_runs.run(i, {
            f"{'long/' * 30}{case}": 100 * (3 if i >= 15 else 1) * (1.5 if i >= 35 else 1)
            if case < 15 else 100 for case in range(60)}) for i in range(40)])
        self.assertEqual(self.each("main tbody tr:first-child td:first-child")[:2], ["c035"] * 2)
        self.assertEqual(self.each(".scroll", "node.scrollWidth - node.clientWidth"), [0] * 4)
        self.find("nav a:nth-last-child(2)").click()
        self.assertGreater(self.each(".scroll", "(node.scrollTop = 500, node.scrollTop)")[-1], 400)
        self.assertGreater(self.each("th", "node.getBoundingClientRect().top")[-1], 0)

    def test_a_page_that_passes_opens_with_the_newest_slowdown_and_says_that_it_fails_nothing(self):
        self.show_history(stored_runs.stepping(60, 30), expect=0)
        self.assertIn("do not fail the job", self.each("h2")[0])
        self.assertEqual(self.each(".leads a"), ["axpy/64"])

    def test_pointing_at_a_change_names_its_commit_and_not_the_nearest_runs(self):
        self.show_history(two_steps())
        x, y = self.middle_of(".warn .step")
        for spot in [(x - 4, y + 70), (x, y), (x + 4, y - 70), self.middle_of(".warn text")]:
            self.mouse("Moved", x + 200, y)
            self.assertRegex(self.readout(), r"^Run of c1[45]\d .* (29|30)\d ns")
            self.mouse("Moved", *spot)
            self.assertRegex(self.readout(), r"^(2\.9|3\.0)\dx in c100 ")

    def test_dragging_zooms_in_and_a_double_click_out(self):
        self.show_history(two_steps())
        x, y = self.middle_of(".warn .step")
        self.mouse("Pressed", x - 40, y, button="left", clickCount=1)
        self.mouse("Moved", x + 40, y, button="left")
        self.mouse("Released", x + 40, y, button="left", clickCount=1)
        self.assertIn(self.dots()[0], range(20, 27))
        webdriver.ActionChains(self.browser, duration=0).double_click(
            self.find(f"{CARD} .plot")).perform()
        self.assertEqual(self.dots(), [300])

    def test_a_finger_picks_a_change_zooms_in_and_resets(self):
        self.show_history(two_steps(), 400)
        x, y = self.middle_of(".warn .step")
        self.touch((x + 10, y))
        self.assertIn(" in c100 ", self.readout())
        self.touch(*[(x + offset, y) for offset in (-30, -10, 10, 30)])
        self.assertIn(self.dots()[0], range(55, 75))
        self.find(f"{CARD} button:last-child").click()
        self.assertEqual(self.dots(), [300])

    def test_the_keyboard_follows_a_link_walks_runs_and_changes_and_zooms(self):
        self.show_history(two_steps())
        self.find(".leads a").send_keys(ENTER)
        self.settle()
        for keys, wanted in [(LEFT, "Run of c294"), (RIGHT * 2, "Run of c296"), ("p", " in c295"),
                             ("p", " in c100"), (RIGHT, "Run of c100"), ("n", " in c295"),
                             (HOME, "Run of c000"), (END, "Run of c299")]:
            self.assertIn(wanted, self.press(keys))
            self.assertEqual(len(self.each(f"{CARD} .current, {CARD} .ring[r='6']")), 1)
        for keys, runs in [(ESCAPE, 300), ("+", 101), ("+", 34), ("-", 100)]:
            self.press(keys)
            self.assertEqual(self.dots(), [runs])

    def test_the_largest_step_has_a_label_beside_one_that_fails_and_a_resize_redraws(self):
        self.show_history([stored_runs.run(i, {"axpy": 100 if i < 280 else 900 if i < 295 else 1350,
                                               "dot": 60}) for i in range(300)])
        self.resize(400)
        self.assertEqual(self.each(f"{CARD} svg", "node.viewBox.baseVal.width"),
                         self.each(f"{CARD} .plot", "node.clientWidth"))
        self.assertRegex(" ".join(sorted(self.each(f"{CARD} .shift text"))),
                         r"^\+[45]\d\.\d% [89]\.\d\dx$")

    def test_kinds_of_hardware_have_a_colour_each_and_hostile_text_stays_text(self):
        runs = stored_runs.stepping(60, 55, name=made_up.HOSTILE)
        runs += stored_runs.stepping(20, 20, name=made_up.HOSTILE, cache=1 << 20)
        self.show_history(runs)
        self.assertEqual(self.each("img"), [])
        self.assertIn("</script><img src=x", self.find(".leads a").text)
        self.assertEqual(len(set(self.each(f"{CARD} .dots", "getComputedStyle(node).color"))), 2)
        self.assertEqual(sorted(self.dots()), [20, 60])
