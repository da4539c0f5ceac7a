// Stands in for the ECP5's DP16KD, of which Yosys has only the ports: 1,024 rows of 18 bits, and two
// ports of 1, 2, 4, 9 or 18 bits. If port A has 36, it only writes, and port B only reads.
//
// Reading bits in the cycle that writes them gives the opposite of the old ones, so that a netlist
// cannot rely on either word. A mode that is not modelled ends the simulation.
module block_ram_model (
  // PORTS
);
  parameter DATA_WIDTH_A = 18, DATA_WIDTH_B = 18;
  parameter REGMODE_A = "NOREG", REGMODE_B = "NOREG";
  parameter WRITEMODE_A = "NORMAL", WRITEMODE_B = "NORMAL";
  parameter CSDECODE_A = "0b000", CSDECODE_B = "0b000";
  parameter CLKAMUX = "CLKA", CLKBMUX = "CLKB";
  parameter RESETMODE = "SYNC", ASYNC_RESET_RELEASE = "SYNC", GSR = "AUTO";

  reg [35:0] read_a = 0, read_b = 0;
  // DECLARATIONS

  // Each holds an even row below an odd one.
  reg [35:0] pairs [0:511];
  reg [39:0] first_rows;
  integer pair;
  initial begin
    if (REGMODE_A != "NOREG" || REGMODE_B != "NOREG" || CLKAMUX != "CLKA" || CLKBMUX != "CLKB" ||
        CSDECODE_A != "0b000" || CSDECODE_B != "0b000") begin
      $display("%m is a block RAM in a mode that has no model");
      $finish;
    end
    // CONTENTS
    for (pair = 0; pair < 512; pair = pair + 1) begin
      // Each parameter has 16 rows, padded to 20 bits.
      first_rows = contents[pair / 8][40 * (pair % 8) +: 40];
      pairs[pair] = {first_rows[37:20], first_rows[17:0]};
    end
  end

  // Where a word starts in its pair. Narrow words leave out every ninth bit.
  function [5:0] start (input [5:0] width, input [13:0] address);
    case (width)
      36: start = 0;
      18: start = 18 * address[4];
      default: start = 9 * address[4:3] + (width == 9 ? 0 : address[2:0] & -width);
    endcase
  endfunction

  // In wide words, the lowest address bits enable nine bits each.
  function [35:0] enabled (input [5:0] width, input [13:0] address);
    enabled = width < 18 ? ~36'd0
        : {{9{address[3]}}, {9{address[2]}}, {9{address[1]}}, {9{address[0]}}};
  endfunction

  localparam [35:0] WORD_A = ~(~36'd0 << DATA_WIDTH_A), WORD_B = ~(~36'd0 << DATA_WIDTH_B);
  wire [5:0] start_a = start(DATA_WIDTH_A, ADA), start_b = start(DATA_WIDTH_B, ADB);
  wire [35:0] data_a = (DATA_WIDTH_A == 36 ? {DIB, DIA} : DIA) << start_a, data_b = DIB << start_b;
  wire selects_a = CEA && CSA == 0, selects_b = CEB && CSB == 0;
  wire [35:0] writes_a = selects_a && WEA ? (enabled(DATA_WIDTH_A, ADA) & WORD_A) << start_a : 0;
  wire [35:0] writes_b = selects_b && WEB ? (enabled(DATA_WIDTH_B, ADB) & WORD_B) << start_b : 0;
  wire [8:0] pair_a = ADA[13:5], pair_b = ADB[13:5];

  always @(posedge CLKA) begin : port_a
    reg [35:0] seen;
    if (selects_a) begin
      seen = pairs[pair_a] ^ (pair_a == pair_b ? writes_b : 0);
      if (WEA && WRITEMODE_A == "WRITETHROUGH") seen = seen & ~writes_a | data_a & writes_a;
      if (!WEA || WRITEMODE_A != "NORMAL") read_a <= seen >> start_a & WORD_A;
      if (WEA) pairs[pair_a] <= pairs[pair_a] & ~writes_a | data_a & writes_a;
    end
    if (RSTA) read_a <= 0;
  end

  always @(posedge CLKB) begin : port_b
    reg [35:0] seen;
    if (selects_b) begin
      seen = pairs[pair_b] ^ (pair_a == pair_b ? writes_a : 0);
      if (WEB && WRITEMODE_B == "WRITETHROUGH") seen = seen & ~writes_b | data_b & writes_b;
      if (!WEB || WRITEMODE_B != "NORMAL") read_b <= seen >> start_b & WORD_B;
      if (WEB) pairs[pair_b] <= pairs[pair_b] & ~writes_b | data_b & writes_b;
    end
    if (RSTB) read_b <= 0;
  end

  always @(posedge RSTA) if (RESETMODE == "ASYNC") read_a <= 0;
  always @(posedge RSTB) if (RESETMODE == "ASYNC") read_b <= 0;

  assign {DOB, DOA} = DATA_WIDTH_B == 36 ? read_b : {read_b[17:0], read_a[17:0]};
endmodule
