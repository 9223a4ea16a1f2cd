from playwright.sync_api import expect

import dfm_lab


def test_the_page_opens_solved_on_one_screen_and_asks_only_its_own_server(lab, url):
    lab.page.wait_for_selector(".backdrop .main-svg")
    assert [text.split(" % ")[1] for text in lab.texts(".verdict")] == ["reached their own target"] * 3
    assert lab.texts(".losses")[0].split() == ["collision", "flow"]
    assert lab.page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    assert [address for address in lab.addresses if not address.startswith((url, "data:", "blob:"))] == []


def test_releasing_a_slider_retrains_dfm_alone(lab):
    lab.ask("void (window.before = stage.panels.map((panel) => panel.plot.picture))")
    box = lab.page.get_by_role("slider", name="σ1").bounding_box()
    revision = lab.ask("stage.revision")
    lab.page.mouse.move(box["x"] + 0.6 * box["width"], box["y"] + box["height"] / 2)
    lab.page.mouse.down()
    lab.wait("stage.sigma > 3")  # The circle follows at once.
    assert lab.ask("stage.revision") == revision
    with lab.retraining():
        lab.page.mouse.up()
    assert lab.ask("stage.panels.map((panel, i) => panel.plot.picture === before[i])") == [False, True, True]


def test_the_last_of_many_changes_wins(lab, paper):
    with lab.retraining():
        for sigma in (0.9, 0.2, 0.7, 0.4):
            lab.enter("σ2", sigma)
    expected = dfm_lab.train(paper, sigma_time=0.4).metrics.path_length
    assert f"length {expected:.1f}" in lab.texts(".figures")[0]


def test_a_preset_opens_once_and_a_glance_at_the_list_resets_nothing(lab):
    with lab.retraining():
        lab.choose_scene("Bystander")
    with lab.retraining():
        lab.enter("σ1", 2.5)
    lab.page.get_by_label("Scene", exact=True).click()
    lab.page.locator(".caption:visible").click()
    lab.page.wait_for_timeout(1000)
    assert lab.ask("[stage.drawing.past.length, stage.sigma]") == [1, 2.5]


def test_a_panel_can_show_another_method_and_a_repeat_takes_the_next_seed(lab):
    with lab.retraining():
        lab.page.get_by_role("combobox", name="Method").nth(1).select_option("dfm")
    assert lab.texts(".badge") == ["Seed 0", "Seed 1"]
    assert lab.ask("stage.panels[1].shown.view.grade") == "good"
    assert lab.texts(".figures")[1] != lab.texts(".figures")[0]


def test_stop_keeps_what_was_learned(lab):
    lab.page.get_by_text("More settings").first.click()
    lab.page.get_by_role("textbox", name="Training steps").fill("50000")
    lab.page.keyboard.press("Enter")
    lab.wait(
        "stage.panels.every((p) => p.busy && p.shown.revision === stage.revision && p.shown.view.verdict)"
    )
    assert "Learning the flow" in lab.texts(".verdict")[0]
    lab.press("Stop")
    assert all(text.startswith("Stopped at") for text in lab.texts(".badge"))
    assert lab.ask("stage.panels.every((panel) => panel.plot.picture.flow)")
    expect(lab.page.get_by_role("button", name="Train", exact=True)).to_be_enabled()


def test_bad_settings_and_divergence_leave_the_last_result(lab):
    before, caption = lab.texts(".figures"), lab.page.locator(".caption:visible")
    lab.enter("σ1", 0)
    expect(caption).to_contain_text("must be greater than 0")
    assert lab.texts(".figures") == before
    with lab.retraining():
        lab.enter("σ1", 1.4)
    lab.page.get_by_text("More settings").first.click()
    lab.page.get_by_role("textbox", name="Learning rate").fill("1e6")
    lab.page.keyboard.press("Enter")
    lab.wait("stage.panels.every((panel) => panel.state === 'failed')")
    expect(caption).to_contain_text("diverged")
    assert lab.texts(".figures") == before


def test_an_edit_that_the_server_never_saw_outlives_a_reload_with_the_settings(lab):
    lab.open_link("scene=paper-2d&sigma_time=0.3&steps=20&view={%22t%22:1}")
    lab.page.route("**/*", lambda route: route.abort())
    lab.drag((5, 5), (3, 6))
    expect(lab.page.locator(".caption:visible")).to_contain_text("server did not answer", timeout=20_000)
    address = lab.page.url
    lab.page.goto("about:blank")  # Gradio would reload the page by itself, at a moment of its own choosing.
    lab.page.unroute("**/*")
    lab.page.goto(address)
    lab.settle()
    assert lab.ask("stage.drawing.items[0].shape.centre[0]") < 4
    expect(lab.page.get_by_role("spinbutton", name="σ2")).to_have_value("0.3")
