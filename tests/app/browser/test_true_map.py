import dfm_lab

METHODS = "stage.panels.map((panel) => panel.method)"


def test_a_map_preset_shows_the_truth_beside_each_method_and_the_usual_panels_return(lab):
    with lab.retraining():
        lab.choose_scene("Map: three conditions")
    assert lab.ask(METHODS) == ["dfm-bilevel", "dfm", "fm-cond"]
    assert lab.texts(".gloss")[::2] == ["Right distribution, right map", "Wrong distribution"]
    assert all(text.startswith("EMD") and "TE" in text for text in lab.texts(".verdict"))
    assert lab.texts(".losses span")[0] == "consensus gap"
    lab.scrub(1)
    off = "Math.hypot(...plot.map.grid.at(0, 1).map((v, i) => v - stage.truth.plot.map.grid.at(0, 1)[i]))"
    right, _, wrong = lab.ask(f"stage.panels.map(({{ plot }}) => {off})")
    assert right < wrong / 5
    assert lab.page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    with lab.retraining():
        lab.choose_scene("Head-on")
    assert lab.ask(METHODS) == ["dfm", "fm-cond", "fm-cond-ot"] and not lab.texts(".truth-panel")


def test_overlap_is_pointed_out_and_bilevel_is_one_click_away(lab):
    assert not lab.texts(".remarks")
    with lab.retraining():
        lab.drag((5, 5), (5, -4))
    assert "overlap" in lab.texts(".remarks")[0] and lab.texts(".verdict")[0].startswith("EMD")
    with lab.retraining():
        lab.press("Show DFM-bilevel")
    assert lab.ask(METHODS) == ["dfm", "fm-cond", "dfm-bilevel"] and not lab.texts(".remarks button")


def test_a_true_map_makes_the_targets_survives_edits_and_can_be_removed(lab, tmp_path):
    lab.press("True map")
    lab.page.get_by_role("slider", name="Shift x").fill("-12")
    lab.press("Mirror")
    lab.page.get_by_role("slider", name="Rotate").fill("30")
    lab.settle()
    assert "mirror image" in lab.texts(".remarks")[0] and lab.texts(".truth-panel")
    with lab.retraining():
        lab.drag((5, 5), (5, 7))
    scene = dfm_lab.load_scene(lab.download("Save scene", tmp_path))
    assert scene.generates_targets and (scene.true_map.rotate, scene.true_map.shift) == (30, (-12, 0))
    with lab.retraining():
        lab.press("Remove")
    assert lab.ask("stage.drawing.doc.conditions[0].target[0].centre") == [-5, -5]
