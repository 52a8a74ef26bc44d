"""The HTML report, in a real Chromium. Set CHROMIUM where it is not on the PATH."""

import os
import shutil
import unittest

import made_up
import stored_runs
from support import CliTest

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
except ImportError:
    webdriver = None

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
CHROMEDRIVER = shutil.which("chromedriver")
FLAGS = ("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
         "--disable-component-update --disable-sync --disable-dev-shm-usage "
         "--window-size=1280,900").split()


def start_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    # Chromium's sandbox refuses to start as root.
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(CHROMEDRIVER), options=options)


def sweep():
    """Tuned runs at 40 GB/s and plain at 10, from 4 KiB to 4 MiB."""
    return made_up.report([
        made_up.result(workload, backend, 1 << power, variant, (4 << power) / speed)
        for workload in ("reduce.sum", "fill.value") for backend in ("serial", "openmp")
        for power in (10, 15, 20) for variant, speed in (("plain", 1e10), ("tuned", 4e10))])


@unittest.skipUnless(webdriver and CHROMIUM and CHROMEDRIVER,
                     "needs chromium, chromedriver and selenium")
class HtmlTest(CliTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = start_browser()
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        """A script error shows here, as does any request, which the page's policy blocks."""
        self.assertEqual(self.browser.get_log("browser"), [])

    def show(self, document):
        self.gpukit("report", self.write("in.json", document), "--format", "html", "-o", "out.html")
        self.browser.get((self.dir / "out.html").as_uri())

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def each(self, selector, expression="node.textContent"):
        return self.browser.execute_script(
            f"return [...document.querySelectorAll(arguments[0])].map(node => {expression})",
            selector)

    def sort_by(self, title):
        column = self.each("th").index(title) + 1
        self.find(f"th:nth-child({column}) button").click()
        return self.each(f"td:nth-child({column})")

    def test_the_verdict_comes_first_and_failures_have_their_commands(self):
        self.show(made_up.report([made_up.result(), made_up.result(size=8, status="wrong")]))
        self.assertTrue(self.find("body").text.startswith("WRONG\n1 case passed"))
        self.assertEqual(self.find(".remarks code").text,
                         "worker --case reduce.sum/openmp/f32/8/tuned")

    def test_each_workload_has_a_panel_with_backends_variants_caches_and_ceiling(self):
        self.show(sweep())
        self.assertEqual(self.each("figure h3"), ["reduce.sum", "fill.value"])
        for kind in ("plain", "tuned", "ceiling"):
            self.assertEqual(len(set(self.each(f"figure .curve.{kind}",
                                               "getComputedStyle(node).stroke"))), 2)
        labels = dict(self.each("figure text", "[node.textContent, +node.getAttribute('y') - 4]"))
        self.assertLessEqual({"L1", "L2", "GB/s"}, set(labels))
        for height in self.each("figure .point.plain", "node.cy.baseVal.value"):
            self.assertAlmostEqual(height, labels["10"], places=2)

    def test_a_panel_switches_between_the_types_that_were_swept(self):
        self.show(made_up.report([{**made_up.result(size=size), "dtype": dtype}
                                  for dtype, sizes in (("f32", (1, 2, 3, 4)), ("f64", (5, 6, 7)),
                                                       ("i32", (8, 9))) for size in sizes]))
        self.assertEqual(self.each("figure option"), ["f32", "f64"])
        self.assertEqual(len(self.each("figure .point")), 4)
        self.find("figure option:last-child").click()
        self.assertEqual(len(self.each("figure .point")), 3)

    def test_a_run_opens_with_each_share_of_the_ceiling_and_two_sizes_are_no_sweep(self):
        self.show(made_up.report([
            {**made_up.result(size=size, variant=variant), "ceiling_fraction": share}
            for size in (8, 4096) for variant, share in (("plain", 0.2), ("tuned", 0.8))]))
        self.assertEqual(self.each("main h2"), ["Share of the ceiling", "Cases"])
        self.assertEqual(self.each(".share", "node.innerText.split('\\n')"),
                         [[f"reduce.sum f32 {size}", "20%", "80%"] for size in ("8", "2^12")])
        track = self.find(".room").rect
        for dot, share in ((".hollow", 0.2), (".dot:not(.hollow)", 0.8)):
            place = self.find(dot).rect
            middle = place["x"] + place["width"] / 2
            self.assertAlmostEqual((middle - track["x"]) / track["width"], share, places=2)

    def test_the_roofline_has_cases_at_their_intensity_under_the_roofs(self):
        # At 2 flop/B and 20 GFLOP/s, a case has half of 20 GB/s. The roofs meet at 5 flop/B.
        self.show(made_up.tuned_report([
            made_up.stencil("flat", 8 * 4096 / 2e10),
            made_up.stencil("tiled", 8 * 4096 / 5e10, bytes=None, bytes_per_second=None,
                            roof="compute"),
            made_up.result()]))
        labels = self.each(".roofline svg text", "[node.textContent, node.x.baseVal[0].value, "
                           "node.y.baseVal[0].value - 4]")
        self.assertLessEqual({"L2 20 GB/s", "100 GFLOP/s"}, {text for text, _, _ in labels})
        bottom = max(y for _, _, y in labels)
        across = {text: x for text, x, y in labels if y == bottom}
        up = {text: y for text, _, y in labels if y < bottom}
        flat, tiled = self.each(".roofline .point",
                                "[node.cx.baseVal.value, node.cy.baseVal.value]")
        [ridge] = self.each(".roof.memory", "[node.x2.baseVal.value, node.y2.baseVal.value]")
        for got, wanted in zip(flat + tiled + ridge, (across["2"], up["20"], across["flop/B"],
                                                      up["50"], across["5"], up["100"])):
            self.assertAlmostEqual(got, wanted, places=2)

    def test_named_variants_have_a_colour_each_in_a_sweep_and_unchecked_is_marked(self):
        self.show(made_up.tuned_report([
            made_up.stencil(variant, 1e-6, tile, size, status="unchecked") for size in (1, 2, 3)
            for variant, tile in (("flat", 8), ("ceiling", 4), ("ceiling", 8))]))
        self.assertEqual(self.each(".keys .key"), ["flat", "ceiling tile=4", "ceiling tile=8"])
        self.assertEqual(len(set(self.each(".bandwidth polyline.tuned",
                                           "getComputedStyle(node).stroke"))), 3)
        self.assertEqual(self.each(".share .warn, figure .warn"), [" unchecked"] * 4)

    def test_a_long_overview_shows_the_rest_on_request(self):
        self.show(made_up.report([made_up.result(size=size) for size in range(1, 31)]))
        self.assertEqual(len(self.each(".share")), 20)
        self.find(".rest").click()
        self.assertEqual(len(self.each(".share")), 30)

    def test_the_table_sorts_by_value_and_filters_by_words(self):
        self.show(sweep())
        times = self.sort_by("time")
        self.assertEqual((times[0], times[-1]), ("102 ns", "419 us"))
        self.assertEqual(self.sort_by("time"), times[::-1])
        self.find("input").send_keys("FILL serial -plain")
        self.assertEqual(self.each("td:nth-child(2)"), ["fill.value"] * 3)

    def test_ten_thousand_cases_are_paged_yet_all_sorted_and_searched(self):
        self.show(made_up.report([made_up.result(f"family.w{size % 40}", size=size, seconds=size)
                                  for size in range(1, 10_001)]))
        self.assertEqual(self.find(".count").text, "200 of 10000")
        self.find(".more").click()
        self.assertEqual(len(self.each("tbody tr")), 400)
        self.sort_by("shape")
        self.assertEqual(self.sort_by("shape")[0], "10000")
        self.find("input").send_keys("7777")
        self.assertEqual(self.each("td:nth-child(2)"), ["family.w17"])

    def test_the_forest_plot_leads_with_the_worst_and_places_it_right_of_no_change(self):
        ratios = {f"case{i}": 0.98 for i in range(10_000)}
        self.show(made_up.comparison({**ratios, "bad": 1.2, "worse": 1.5}))
        self.assertEqual(self.each(".estimate .label")[:3], ["worse", "bad", "case0"])
        places = self.each(".estimate .point", "node.cx.baseVal.value")
        [unchanged] = self.each(".unchanged", "node.x1.baseVal.value")
        self.assertTrue(places[0] > places[1] > unchanged > places[2])

    def test_a_fleet_shows_its_slow_member_first(self):
        files = [self.write(f"{i}.json",
                            made_up.report([made_up.result(seconds=time)], host=f"n{i}"))
                 for i, time in enumerate([1, 1, 2, 1])]
        self.show(self.gpukit_json("fleet", *files, expect=1))
        self.assertEqual(self.each(".estimate.bad text"), ["n2", "+100%"])
        self.assertEqual(self.each("td.bad"), ["slow"])

    def test_it_follows_the_light_or_dark_of_the_system(self):
        self.show(sweep())
        for scheme, is_light in (("dark", False), ("light", True)):
            self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
                "features": [{"name": "prefers-color-scheme", "value": scheme}]})
            page, text = (self.each("body", f"+getComputedStyle(node).{part}.match(/\\d+/)[0]")[0]
                          for part in ("backgroundColor", "color"))
            self.assertEqual((page > 200, text < 60), (is_light, is_light))

    def test_hostile_text_is_shown_and_not_run(self):
        for document in (made_up.hostile_report(), made_up.comparison({made_up.HOSTILE: 1.5})):
            self.show(document)
            self.assertEqual(self.each("img"), [])
            self.assertIsNone(self.browser.execute_script("return window.broken"))
            self.assertIn("</script><img src=x", self.find("tbody").text)

    def test_a_timeline_marks_changes_tells_hardware_apart_and_zooms(self):
        runs = stored_runs.stepping(60, 45, name=made_up.HOSTILE)
        runs += stored_runs.stepping(20, 20, name=made_up.HOSTILE, cache=1 << 20)
        self.show(self.gpukit_json("history", stored_runs.save(self, runs)))
        first = ".timelines figure:first-child"
        self.assertEqual(self.each("img"), [])
        self.assertEqual(len(set(self.each(f"{first} .dots", "getComputedStyle(node).color"))), 2)
        self.assertRegex(self.each(".shift text")[0], r"\+[45]\d")
        dots = "node.getAttribute('d').split('M').length - 1"
        self.assertEqual(sorted(self.each(f"{first} .dots", dots)), [20, 60])
        mark = self.find(f"{first} .shift rect")
        actions = webdriver.ActionChains(self.browser, duration=0)
        actions.move_to_element_with_offset(mark, -40, 0).click_and_hold().move_by_offset(80, 0)
        actions.perform()
        self.assertRegex(self.find(f"{first} .readout").text, r"1[45]\d ns .* c04\d")
        actions.release().perform()
        self.assertLess(sum(self.each(f"{first} .dots", dots)), 10)
