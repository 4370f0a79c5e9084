`timescale 1ns / 1ps
`default_nettype none

// What GatewareIT needs beyond the example: streams without tkeep, a reset that is active low, and an AXI-Lite memory
// that dawdles. It prints each write, and the first stall of either stream.
module board #(
    parameter WORD = 4  // bytes of AXI-Lite data
) (
    input  wire              clk, rst_n,
    input  wire [      15:0] rx_tdata,
    input  wire              rx_tvalid, rx_tlast, tx_tready,
    output wire [      15:0] tx_tdata,
    output wire              tx_tvalid, tx_tlast, rx_tready,
    input  wire [      31:0] s_awaddr, s_araddr,
    input  wire [8*WORD-1:0] s_wdata,
    input  wire [  WORD-1:0] s_wstrb,
    input  wire              s_awvalid, s_wvalid, s_bready, s_arvalid, s_rready,
    output wire              s_awready, s_wready, s_arready,
    output reg               s_bvalid, s_rvalid,
    output reg  [       1:0] s_bresp,
    output wire [       1:0] s_rresp,
    output reg  [8*WORD-1:0] s_rdata
);
  wire [1:0] unused_tkeep;

  cm_listener #(.BYTES(2), .PERIOD_NS(1000)) listener (
      .clk(clk), .rst(!rst_n), .rx_tkeep(2'b11), .tx_tkeep(unused_tkeep),
      .rx_tdata(rx_tdata), .rx_tvalid(rx_tvalid), .rx_tready(rx_tready), .rx_tlast(rx_tlast),
      .tx_tdata(tx_tdata), .tx_tvalid(tx_tvalid), .tx_tready(tx_tready), .tx_tlast(tx_tlast));

  reg in_frame = 0, rx_stalled = 0, tx_stalled = 0;

  always @(posedge clk) begin
    if (rx_tvalid && rx_tready) in_frame <= !rx_tlast;
    if (in_frame && !rx_tvalid && !rx_stalled) begin
      rx_stalled <= 1;
      $display("rx stalled");
    end
    if (tx_tvalid && !tx_tready && !tx_stalled) begin
      tx_stalled <= 1;
      $display("tx stalled");
    end
  end

  // An ERNIC's STATQP, with both of its queues empty.
  localparam [7:0] STATQP = 8'h88;
  localparam [31:0] DRAINED = 32'h600;

  reg [31:0] memory[0:1023];
  reg [31:0] address;
  reg [6:0] dice = 1;
  reg has_address;
  integer i;

  initial for (i = 0; i < 1024; i = i + 1) memory[i] = 0;

  // It takes the address only once the data is offered too, and the data later.
  assign s_awready = s_wvalid && !has_address && dice[0];
  assign s_wready = has_address && dice[1];
  assign s_arready = !s_rvalid && dice[2];
  assign s_rresp = 0;

  always @(posedge clk) begin
    dice <= {dice[5:0], dice[6] ^ dice[5]};
    if (!rst_n || s_bready) s_bvalid <= 0;
    if (!rst_n || s_rready) s_rvalid <= 0;
    if (!rst_n) has_address <= 0;
    if (s_awvalid && s_awready) begin
      address <= s_awaddr;
      has_address <= 1;
    end
    if (s_wvalid && s_wready) begin
      $display("write %h %h", address, s_wdata[8*(address%WORD)+:32]);
      memory[address[11:2]] <= s_wdata[8*(address%WORD)+:32];
      s_bresp <= address[31:12] == 20'h20 && s_wstrb[address%WORD+:4] == 15 ? 0 : 2;
      s_bvalid <= 1;
      has_address <= 0;
    end
    if (s_arvalid && s_arready) begin
      s_rdata <= {WORD{8'hff}};
      s_rdata[8*(s_araddr%WORD)+:32] <= s_araddr[7:0] == STATQP ? DRAINED : memory[s_araddr[11:2]];
      s_rvalid <= 1;
    end
  end
endmodule
