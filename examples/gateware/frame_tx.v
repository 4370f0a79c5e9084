`timescale 1ns / 1ps
`default_nettype none

// Sends a frame on an AXI-Stream. The frame must not change while tvalid is high.
module frame_tx #(
    parameter BYTES = 8,
    parameter SIZE  = 64
) (
    input  wire               clk,
    input  wire               rst,
    input  wire [ 8*SIZE-1:0] frame,   // the first byte is the most significant
    input  wire [       31:0] length,
    input  wire               start,
    output wire [8*BYTES-1:0] tdata,
    output wire [  BYTES-1:0] tkeep,
    output reg                tvalid,
    input  wire               tready,
    output wire               tlast
);
  reg [31:0] sent;

  assign tlast = sent + BYTES >= length;

  genvar lane;
  for (lane = 0; lane < BYTES; lane = lane + 1) begin : lanes
    assign tkeep[lane] = sent + lane < length;
    assign tdata[8*lane+:8] = tkeep[lane] ? frame[8*(SIZE-1-sent-lane)+:8] : 8'hxx;
  end

  always @(posedge clk) begin
    if (rst || start) begin
      tvalid <= !rst;
      sent   <= 0;
    end else if (tvalid && tready) begin
      tvalid <= !tlast;
      sent   <= sent + BYTES;
    end
  end
endmodule
