"""The HTML of a run, a comparison and a fleet, in a real Chromium."""

import made_up
from browser import PageTest


def sweep():
    """Tuned runs at 40 GB/s and plain at 10, from 4 KiB to 4 MiB."""
    return made_up.report([
        made_up.result(workload, backend, 1 << power, variant, (4 << power) / speed)
        for workload in ("reduce.sum", "fill.value") for backend in ("serial", "openmp")
        for power in (10, 15, 20) for variant, speed in (("plain", 1e10), ("tuned", 4e10))])


class HtmlTest(PageTest):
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

    def test_the_filter_finds_a_case_by_its_id(self):
        self.show(sweep())
        self.find("input").send_keys("fill.value/serial/f32/1024/plain")
        self.assertEqual(self.each("td:nth-child(2)", "node.title"),
                         ["fill.value/serial/f32/1024/plain"])

    def test_a_lone_sweep_fills_the_page_and_marks_its_noisy_points(self):
        results = [made_up.result(size=size) for size in (8, 64, 512)]
        results[1]["timing"]["ci_high_s"] = 1.5e-6
        self.show(made_up.report(results))
        self.assertGreater(self.find(".bandwidth figure svg").rect["width"], 1100)
        self.assertEqual(self.each("figure .point", "node.matches('.noisy')"), [False, True, False])
        firm, noisy, _ = self.each(".whisker", "node.y1.baseVal.value - node.y2.baseVal.value")
        self.assertGreater(noisy, 10 * firm)

    def test_two_versions_of_kokkos_are_named_under_the_verdict_and_in_the_plots(self):
        self.show({**sweep(), "context": made_up.two_versions([])["context"]})
        self.assertIn("openmp has 5.2.1, serial has 3.4.1", self.find("header").text)
        named = ["serial, Kokkos 3.4.1", "openmp, Kokkos 5.2.1"]
        self.assertEqual(self.each(".overview h3"), named)
        self.assertEqual(self.each(".bandwidth .key")[:2], named)

    def test_a_forest_marks_a_cut_interval_and_keeps_its_dots_on_a_narrow_screen(self):
        document = made_up.comparison({"long/" * 20: 1.02, "wide": 0.98})
        document["cases"][1]["ci_high"] = 50
        for width in (1280, 400):
            self.show(document, width)
            self.assertEqual(self.each(".estimate", "node.querySelectorAll('.cut').length"), [0, 1])
            self.assertEqual(self.hidden(".estimate .point, .estimate text"), [])
