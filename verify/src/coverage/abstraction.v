// A map for Yosys's `techmap`. It leaves registers of one clock, which can do all that the
// originals can, and more. A wire that nothing drives takes any value in any step.

// A clock is free too, and its level in a step says which of its edges comes.
(* techmap_celltype = "$dff" *)
module register (CLK, D, Q);
  parameter WIDTH = 1, CLK_POLARITY = 1;
  input CLK;
  input [WIDTH-1:0] D;
  output [WIDTH-1:0] Q;

  \$ff #(.WIDTH(WIDTH)) _TECHMAP_REPLACE_ (.D((CLK_POLARITY ? CLK : !CLK) ? D : Q), .Q(Q));
endmodule

(* techmap_celltype = "$adff" *)
module register_with_asynchronous_reset (CLK, ARST, D, Q);
  parameter WIDTH = 1, CLK_POLARITY = 1, ARST_POLARITY = 1, ARST_VALUE = 0;
  input CLK, ARST;
  input [WIDTH-1:0] D;
  output [WIDTH-1:0] Q;

  wire resets = ARST_POLARITY ? ARST : !ARST;
  wire clocks = CLK_POLARITY ? CLK : !CLK;
  wire [WIDTH-1:0] held;
  assign Q = resets ? ARST_VALUE : held;
  \$ff #(.WIDTH(WIDTH)) state (.D(clocks && !resets ? D : Q), .Q(held));
endmodule

// A RAM reads as anything, but for the columns in which no one was ever written.
(* techmap_celltype = "$mem_v2" *)
module ram (RD_CLK, RD_EN, RD_ARST, RD_SRST, RD_ADDR, RD_DATA, WR_CLK, WR_EN, WR_ADDR, WR_DATA);
  parameter MEMID = "", SIZE = 1, OFFSET = 0, ABITS = 1, WIDTH = 1, INIT = 1'bx;
  parameter RD_PORTS = 1, RD_CLK_ENABLE = 0, RD_CLK_POLARITY = 0, RD_TRANSPARENCY_MASK = 0;
  parameter RD_COLLISION_X_MASK = 0, RD_WIDE_CONTINUATION = 0, RD_CE_OVER_SRST = 0;
  parameter RD_ARST_VALUE = 0, RD_SRST_VALUE = 0, RD_INIT_VALUE = 0;
  parameter WR_PORTS = 1, WR_CLK_ENABLE = 0, WR_CLK_POLARITY = 0, WR_PRIORITY_MASK = 0;
  parameter WR_WIDE_CONTINUATION = 0;
  input [RD_PORTS-1:0] RD_CLK, RD_EN, RD_ARST, RD_SRST;
  input [RD_PORTS*ABITS-1:0] RD_ADDR;
  output [RD_PORTS*WIDTH-1:0] RD_DATA;
  input [WR_PORTS-1:0] WR_CLK;
  input [WR_PORTS*ABITS-1:0] WR_ADDR;
  input [WR_PORTS*WIDTH-1:0] WR_EN, WR_DATA;

  wire [RD_PORTS*WIDTH-1:0] anything;
  generate if (WR_PORTS == 1 && INIT === {SIZE*WIDTH{1'bx}}) begin : plain
    wire [WIDTH-1:0] ones;
    \$ff #(.WIDTH(WIDTH)) written (.D(ones | (WR_EN & WR_DATA)), .Q(ones));
    assign RD_DATA = anything & {RD_PORTS{ones}};
  end else begin : unusual
    assign RD_DATA = anything;
  end endgenerate
endmodule
