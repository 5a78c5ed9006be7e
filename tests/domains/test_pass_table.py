"""A table of passes, as shops write it. The procedures are invented."""

import pytest

import fusionline as fl
from fusionline.domains.welding.pass_table import read_pass_table

PLAIN = """
pass,process,current_A,voltage_V,speed_mm_s,wire_mm,wire_feed_m_min
1,GTAW,110,11,1.27,2.38125,0.254
2-4,GMAW,240,26,5.08,1.143,7.62
"""
SPELLINGS = {
    "american": """
        Pass No.,Process,Amps,Volts,Travel Speed (ipm),Wire Dia. (in),WFS (in/min)
        1 (root),TIG,100-120,10-12,3,3/32,10
        2 to 4,MIG,220 - 260,26 ± 1,10-14,0.045,280-320
        """,
    "european": """
        Procedure 7

        Run;Process;Current [A];Voltage [V];Travel speed [cm/min];Wire size [mm];Feed [m/min];Heat input [kJ/mm]
        1;141;110;11;7,62;2,38125;0,254;0,57
        2;135;240;25–27;30,48;1,143;7,62;0,98
        3;135;240;25–27;30,48;1,143;7,62;0,98
        4;135;240;25–27;30,48;1,143;7,62;0,98
        """,
    "units below": """
        process,current,voltage,speed,wire,feed
        ,A,V,mm/min,mm,m/min
        gtaw,110,11,76.2,2.38125,0.254
        gmaw,240,26,304.8,1.143,7.62
        gmaw,240,26,304.8,1.143,7.62
        gmaw,240,26,304.8,1.143,7.62
        """,
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=list(SPELLINGS))
def test_a_shops_table_gives_the_plain_ones_keys(write, text):
    assert read_pass_table(write("shop.csv", text)) == pytest.approx(read_pass_table(write("plain.csv", PLAIN)))


def test_a_table_gives_what_its_keys_would_and_a_variable_replaces_its_cell(write, joint):
    write("passes.csv", "Pass,Process,Amps,Volts,Speed (cm/min)\nRoot,GTAW,110,11,7.2\nFill and cap,SMAW,130,23,12\n")
    keys = {"process": "SMAW", "current_A": 130, "voltage_V": 23, "speed_mm_s": 2, "root_process": "GTAW"}
    keys |= {"root_current_A": 110, "root_voltage_V": 11, "root_speed_mm_s": 1.2}
    by_keys = fl.simulate(joint(**keys)).outputs
    study = joint("[variables]\nfill_speed_mm_s = { low = 1, high = 4, nominal = 2 }", passes="passes.csv")
    assert fl.simulate(study).outputs == pytest.approx(by_keys)
    assert fl.simulate(study, {"fill_speed_mm_s": 4}).outputs["bead_count"] > by_keys["bead_count"]

    write("passes.csv", "Pass,Process,Amps,Volts,Speed (cm/min)\nRoot,GTAW,110,11,7.2\nFill and cap,SMAW,170,25,12\n")
    assert fl.simulate(study).outputs["t85_s"] > by_keys["t85_s"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("speed_mm_s", "speed", "'speed' has no unit"),
        ("speed_mm_s", "speed (ft/min)", "unit of .* is unknown"),
        ("2-4", "3-4", "pass 2 is missing"),
        ("2-4", "1-4", "line 4: pass1 is listed twice"),
        ("2-4", "2024-04-02", "is no pass"),
        ("GMAW", "", "line 4: 'process' is empty"),
        ("GMAW", "laser", "'laser' is no process"),
        ("240", "high", "holds 'high'"),
        ("240", "<240", "bound|<240"),
        ("current_A", "gas", "needs columns for current and voltage"),
        ("wire_feed_m_min", "heat_input_kJ_mm", "current, voltage and speed give 953"),
    ],
)
def test_a_doubtful_table_is_refused(write, joint, old, new, message):
    write("passes.csv", PLAIN.replace(old, new))
    with pytest.raises(fl.InputError, match=message):
        fl.simulate(joint(passes="passes.csv"))


def test_an_unused_column_is_named(write):
    with pytest.warns(fl.InputWarning, match="not used: Gas"):
        read_pass_table(write("passes.csv", "Pass,Process,Amps,Volts,Gas\n1,GTAW,110,11,Ar\n"))


def test_a_forms_own_headers_are_read_and_wide_ranges_are_noted(write):
    text = "Weld Layer(s),Process,Size of filler metal (mm),Amps,Volts,Travel speed (mm/sec)\nCap,MAG,1,200,24,5\n"
    with pytest.warns(fl.InputWarning, match="stray by 25 %"):
        keys = read_pass_table(write("form.csv", text + "Fill,MAG,1.2,150-250,26,6\nRoot,TIG,2.4,110,11,1.2\n"))
    assert (keys["root_process"], keys["cap_wire_mm"], keys["fill_speed_mm_s"]) == ("GTAW", 1, 6)
