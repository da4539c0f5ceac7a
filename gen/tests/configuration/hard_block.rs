use crate::{assert_mentions, design, on_ring, refusal};

const SCRIPT: &str = "scivia_pcie_7x.tcl";

fn script(rest: &str) -> String {
    let files = design(&on_ring(&format!("host: {{config_space: xilinx7}}\n{rest}"))).files();
    files.unwrap().get(SCRIPT).expect("there is a script").replace("\n  CONFIG.", ", ")
}

#[test]
fn the_script_gives_the_block_the_designs_bars_and_clock() {
    assert_mentions(
        &script(""),
        &[
            "Maximum_Link_Width X4, Link_Speed 2.5_GT/s,",
            "User_Clk_Freq 125, Vendor_ID 1234, Device_ID 5C1A,",
            "Revision_ID 01, Class_Code_Base 02, Class_Code_Sub 80,",
            "Bar0_64bit false, Bar0_Prefetchable false, Bar0_Scale Megabytes, Bar0_Size 1,",
            "Bar2_64bit true, Bar2_Prefetchable true, Bar2_Scale Megabytes, Bar2_Size 1,",
            "Bar4_64bit true, Bar4_Prefetchable true, Bar4_Scale Megabytes, Bar4_Size 512,",
        ],
    );
    assert_mentions(
        &script("clock: 62.5MHz\nvia: {contexts: 200}\nwindow: {import_size: 8MiB}"),
        &[
            "Maximum_Link_Width X2, Link_Speed 2.5_GT/s,",
            "User_Clk_Freq 62.5,",
            "Bar2_Scale Megabytes, Bar2_Size 4,",
            "Bar4_Scale Gigabytes, Bar4_Size 1,",
        ],
    );
    assert_mentions(&script("via: {mailboxes: 0}"), &["Bar2_Scale Kilobytes, Bar2_Size 512,"]);
    assert_eq!(design(&on_ring("")).files().unwrap().get(SCRIPT), None);
}

#[test]
fn a_hard_block_needs_pcie_and_one_of_its_own_clocks() {
    let error = refusal(&on_ring("clock: 100MHz\nhost: {config_space: xilinx7}"));
    assert_mentions(&error, &["2:8", "use `62500kHz`, `125MHz` or `250MHz`"]);
    let error = refusal(&on_ring("host: {bus: axi4, config_space: xilinx7}"));
    assert_mentions(&error, &["needs the `pcie` bus"]);
}

#[test]
fn the_printed_design_keeps_its_hard_block() {
    let written = design(&on_ring("host: {config_space: xilinx7}"));
    assert_eq!(design(&written.to_string()), written);
}
