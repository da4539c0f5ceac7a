// Drives a module's inputs as a recording says, and stops at the first output that differs.
//
// A line of the recording is a pin's index and its new value. The index PINS ends a step, and its
// value says whether the outputs must be as recorded, and whether they must be known.

`default_nettype none

module replay_bench;
  reg [8*64-1:0] path;
  integer file, index;
  integer cycles = 0;
  reg must_equal = 1'b0, must_be_known = 1'b0;

  // DECLARATIONS

  task clock_and_compare;
    begin
      // As in Verilator, an edge sees the data of its own step.
      #1 clocks = recorded_clocks;
      #1 if (must_equal ? outputs !== recorded_outputs : must_be_known && ^outputs === 1'bx) begin
        name_differences;
        $display("stopped %0d", cycles);
        $finish;
      end
    end
  endtask

  initial begin
    if ($value$plusargs("wave=%s", path)) begin
      $dumpfile(path);
      $dumpvars(0, node);
    end
    if ($value$plusargs("pins=%s", path)) file = $fopen(path, "r");
    for (index = 0; index < PINS; index = index + 1) recorded[index] = 0;
    while ($fscanf(file, "%d %h", index, value) == 2) begin
      if (index < PINS) recorded[index] = value;
      else begin
        {must_equal, must_be_known} = value[1:0];
        clock_and_compare;
      end
    end
    $display("ended %0d", cycles);
    $finish;
  end

  always @(posedge node.clk) cycles = cycles + must_be_known;
endmodule

`default_nettype wire
