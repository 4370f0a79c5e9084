`timescale 1ns / 1ps
`default_nettype none

// Collects a frame from an AXI-Stream, and holds it until it is taken. Bytes past SIZE are counted, but not kept.
module frame_rx #(
    parameter BYTES = 8,
    parameter SIZE  = 64
) (
    input  wire               clk,
    input  wire               rst,
    input  wire [8*BYTES-1:0] tdata,
    input  wire [  BYTES-1:0] tkeep,
    input  wire               tvalid,
    output wire               tready,
    input  wire               tlast,
    output reg  [ 8*SIZE-1:0] frame,   // the first byte is the most significant
    output reg  [       31:0] length,
    output reg                full,
    input  wire               take
);
  integer lane;

  assign tready = !full;

  always @(posedge clk) begin
    if (rst || take) begin
      full   <= 0;
      length <= 0;
    end else if (tvalid && tready) begin
      for (lane = 0; lane < BYTES; lane = lane + 1) begin
        if (tkeep[lane]) length <= length + lane + 1;
        if (length + lane < SIZE) frame[8*(SIZE-1-length-lane)+:8] <= tdata[8*lane+:8];
      end
      full <= tlast;
    end
  end
endmodule
