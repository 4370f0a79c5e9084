`timescale 1ns / 1ps
`default_nettype none

// A RoCEv2 connection manager that listens on one port, over IPv4. It answers ARP, and moves no data.
// It is written to be read and simulated: it handles a whole frame in one cycle, and has not run on an FPGA.
module cm_listener #(
    parameter        BYTES     = 8,                      // of either stream's tdata
    parameter [31:0] PERIOD_NS = 10,                     // of clk
    parameter [47:0] MAC       = 48'h02_00_00_00_00_32,
    parameter [31:0] IP        = {8'd192, 8'd0, 8'd2, 8'd50},
    parameter [15:0] PORT      = 7471,

    // Set one of these to 1 to see how rocecm reports it.
    parameter FAULT_ANY_ICRC     = 0,  // the ICRC is not checked
    parameter FAULT_ANY_PORT     = 0,  // a REQ for any port is accepted
    parameter FAULT_ANY_DREQ_QPN = 0,  // a DREQ's QPN is not checked
    parameter FAULT_ONE_REP      = 0   // a REP is never repeated
) (
    input  wire               clk,
    input  wire               rst,
    input  wire [8*BYTES-1:0] rx_tdata,
    input  wire [  BYTES-1:0] rx_tkeep,
    input  wire               rx_tvalid,
    output wire               rx_tready,
    input  wire               rx_tlast,
    output wire [8*BYTES-1:0] tx_tdata,
    output wire [  BYTES-1:0] tx_tkeep,
    output wire               tx_tvalid,
    input  wire               tx_tready,
    output wire               tx_tlast
);
  // Where each header starts in a CM frame, which is always the same size.
  localparam IPV4 = 14, UDP = 34, BTH = 42, DETH = 54, MAD = 62, BODY = 86, ICRC = 318, SIZE = 322;
  localparam ARP = 14, ARP_SIZE = 60;

  localparam [15:0] REQ = 16'h10, MRA = 16'h11, REJ = 16'h12, REP = 16'h13, RTU = 16'h14, DREQ = 16'h15;
  localparam [15:0] DREP = 16'h16, SIDR_REQ = 16'h17, SIDR_REP = 16'h18;
  localparam [15:0] NO_QP = 1, TIMEOUT = 4, BAD_SERVICE = 8, BAD_TRANSPORT = 9, STALE = 10, BAD_MTU = 26, REFUSED = 28;
  localparam [31:0] CM_QKEY = 32'h8001_0000, CM_SEND = 32'h01_07_02_03;
  localparam [63:0] GUID = {MAC[47:24] ^ 24'h02_0000, 16'hfffe, MAC[23:0]};

  // ---- Frames in and out

  wire [8*SIZE-1:0] in;
  wire [31:0] in_length;
  wire in_full;
  reg [8*SIZE-1:0] out;
  reg [31:0] out_length;
  reg out_unsealed, out_start;
  wire can_send = !out_unsealed && !out_start && !tx_tvalid;

  frame_rx #(.BYTES(BYTES), .SIZE(SIZE)) receiver (
      .clk(clk), .rst(rst), .frame(in), .length(in_length), .full(in_full), .take(in_full && can_send),
      .tdata(rx_tdata), .tkeep(rx_tkeep), .tvalid(rx_tvalid), .tready(rx_tready), .tlast(rx_tlast));

  frame_tx #(.BYTES(BYTES), .SIZE(SIZE)) sender (
      .clk(clk), .rst(rst), .frame(out), .length(out_length), .start(out_start),
      .tdata(tx_tdata), .tkeep(tx_tkeep), .tvalid(tx_tvalid), .tready(tx_tready), .tlast(tx_tlast));

  // A field, by the byte that it starts in and its number of bits.
  `define FIELD(frame, at, bits) frame[8*(SIZE-(at))-1-:bits]
  `define IN(at, bits) `FIELD(in, at, bits)

  // CRC-32 from the IP header on, with ones for what a router may change. It is sent low byte first.
  function [31:0] icrc(input [8*SIZE-1:0] frame);
    integer at, shifts;
    reg [31:0] crc;
    begin
      crc = 32'hdebb_20e3;  // after the eight bytes of ones that stand for InfiniBand's link header
      for (at = IPV4; at < ICRC; at = at + 1) begin
        case (at)
          IPV4 + 1, IPV4 + 8, IPV4 + 10, IPV4 + 11, UDP + 6, UDP + 7, BTH + 4: crc[7:0] = ~crc[7:0];
          default: crc[7:0] = crc[7:0] ^ `FIELD(frame, at, 8);
        endcase
        for (shifts = 0; shifts < 8; shifts = shifts + 1) crc = (crc >> 1) ^ (crc[0] ? 32'hedb8_8320 : 0);
      end
      icrc = ~{crc[7:0], crc[15:8], crc[23:16], crc[31:24]};
    end
  endfunction

  function [15:0] ip_checksum(input [159:0] header);
    integer word;
    reg [16:0] sum;
    begin
      sum = 0;
      for (word = 0; word < 10; word = word + 1) begin
        sum = sum + header[16*word+:16];
        sum = {1'b0, sum[15:0] + {15'b0, sum[16]}};
      end
      ip_checksum = ~sum[15:0];
    end
  endfunction

  reg [23:0] out_psn;

  // No message here uses more than the first 36 bytes of its body. The checksums follow in the next cycle.
  task send(input [47:0] to_mac, input [31:0] to_ip, input [15:0] message, input [63:0] tid, input [287:0] body);
    begin
      out <= {
        {to_mac, MAC, 16'h0800},
        {16'h4500, 16'd308, 32'h0000_4000, 8'd64, 8'd17, 16'h0, IP, to_ip},
        {16'hc001, 16'd4791, 16'd288, 16'h0},
        {16'h6400, 16'hffff, 32'd1, 8'h0, out_psn},
        {CM_QKEY, 32'd1},
        {CM_SEND, 32'h0, tid, message, 48'h0},
        {body, {196{8'h0}}},
        32'h0
      };
      out_length <= SIZE;
      out_unsealed <= 1;
      out_psn <= out_psn + 1;
    end
  endtask

  task answer(input [15:0] message, input [287:0] body);
    send(`IN(6, 48), `IN(IPV4 + 12, 32), message, `IN(MAD + 8, 64), body);
  endtask

  task answer_arp;
    begin
      out <= {`IN(6, 48), MAC, 16'h0806, 64'h0001_0800_0604_0002, MAC, IP, `IN(ARP + 8, 80), {(SIZE - 42) {8'h0}}};
      out_length <= ARP_SIZE;
      out_start <= 1;
    end
  endtask

  wire is_arp_for_us = in_length >= 42 && `IN(12, 80) == 80'h0806_0001_0800_0604_0001 && `IN(ARP + 24, 32) == IP;

  wire is_cm_for_us = in_length >= SIZE && `IN(0, 48) == MAC && `IN(12, 24) == 24'h0800_45
      && `IN(IPV4 + 2, 16) == 308 && `IN(IPV4 + 9, 8) == 17 && `IN(IPV4 + 16, 32) == IP && `IN(UDP + 2, 16) == 4791
      && `IN(BTH, 8) == 8'h64 && (`IN(BTH + 2, 16) | 16'h8000) == 16'hffff && `IN(BTH + 5, 24) == 1
      && `IN(DETH, 32) == CM_QKEY && `IN(MAD, 32) == CM_SEND;

  // ---- Connections: one slot for each queue pair

  localparam SLOTS = 4;
  localparam [1:0] FREE = 0, REPLYING = 1, ESTABLISHED = 2, CLOSING = 3;

  reg [1:0] state[0:SLOTS-1];
  reg [47:0] peer_mac[0:SLOTS-1];
  reg [31:0] peer_ip[0:SLOTS-1], peer_id[0:SLOTS-1], own_id[0:SLOTS-1];
  reg [63:0] peer_guid[0:SLOTS-1], request_tid[0:SLOTS-1], due[0:SLOTS-1];
  reg [23:0] peer_qpn[0:SLOTS-1];
  reg [4:0] timeout[0:SLOTS-1], sends_left[0:SLOTS-1];

  reg [63:0] now;
  reg [31:0] next_id;
  reg [1:0] turn;

  function [23:0] own_qpn(input [1:0] slot);
    own_qpn = 24'd2 + {22'b0, slot};
  endfunction

  function [63:0] nanoseconds(input [4:0] exponent);
    nanoseconds = 64'd4096 << exponent;
  endfunction

  // Every message starts with its sender's comm id, and all that follow a REQ have its receiver's next.
  wire [31:0] senders_id = `IN(BODY, 32), receivers_id = `IN(BODY + 4, 32);

  task reject(input [15:0] reason);
    answer(REJ, {32'h0, senders_id, 16'h0, reason, 192'h0});
  endtask

  task accept(input [1:0] slot);
    begin
      state[slot] <= REPLYING;
      peer_mac[slot] <= `IN(6, 48);
      peer_ip[slot] <= `IN(IPV4 + 12, 32);
      peer_id[slot] <= senders_id;
      peer_guid[slot] <= `IN(BODY + 16, 64);
      peer_qpn[slot] <= `IN(BODY + 32, 24);
      request_tid[slot] <= `IN(MAD + 8, 64);
      timeout[slot] <= `IN(BODY + 47, 5);
      sends_left[slot] <= FAULT_ONE_REP != 0 ? 1 : 5'd1 + `IN(BODY + 51, 4);
      due[slot] <= now;  // so the timer sends the first REP too
      own_id[slot] <= next_id;
      next_id <= next_id + 1;
    end
  endtask

  task on_req;
    integer slot, free, repeated, stale;
    begin
      free = -1;
      repeated = -1;
      stale = -1;
      for (slot = SLOTS - 1; slot >= 0; slot = slot - 1) begin
        if (state[slot] == FREE) free = slot;
        else if (state[slot] != CLOSING && peer_guid[slot] == `IN(BODY + 16, 64)) begin
          if (peer_id[slot] == senders_id) repeated = slot;
          else if (peer_qpn[slot] == `IN(BODY + 32, 24)) stale = slot;
        end
      end
      if (repeated >= 0) begin
        // If the REP was lost, the timer repeats it.
      end else if (stale >= 0) begin
        reject(STALE);
        state[stale] <= CLOSING;
        sends_left[stale] <= 4;
        due[stale] <= now;
      end else if (`IN(BODY + 8, 64) != {48'h0106, PORT} && FAULT_ANY_PORT == 0) reject(BAD_SERVICE);
      else if ((`IN(BODY + 43, 8) & 8'h06) != 0) reject(BAD_TRANSPORT);
      else if (`IN(BODY + 50, 4) < 1 || `IN(BODY + 50, 4) > 5) reject(BAD_MTU);
      else if (`IN(BODY + 141, 4) != 4) reject(REFUSED);  // the IP version in the private data
      else if (free < 0) reject(NO_QP);
      else accept(free[1:0]);
    end
  endtask

  task on_other(input [15:0] message);
    integer slot;
    reg named, withdrawn, wrong_qpn;
    begin
      wrong_qpn = 0;
      for (slot = 0; slot < SLOTS; slot = slot + 1) begin
        named = own_id[slot] == receivers_id;
        // A client that never saw our REP does not know our comm id, and gives its GUID.
        withdrawn = message == REJ && `IN(BODY + 10, 16) == TIMEOUT && `IN(BODY + 12, 64) == peer_guid[slot];
        if (state[slot] != FREE && peer_id[slot] == senders_id && (named || withdrawn)) begin
          case (message)
            RTU: if (state[slot] == REPLYING) state[slot] <= ESTABLISHED;
            MRA: if (state[slot] == REPLYING) due[slot] <= now + nanoseconds(`IN(BODY + 9, 5)) + nanoseconds(timeout[slot]);
            REJ: state[slot] <= FREE;
            DREP: if (state[slot] == CLOSING) state[slot] <= FREE;
            DREQ: begin
              wrong_qpn = `IN(BODY + 8, 24) != own_qpn(slot[1:0]) && FAULT_ANY_DREQ_QPN == 0;
              if (!wrong_qpn) state[slot] <= FREE;
            end
            default: ;
          endcase
        end
      end
      // Also for a connection that is not known: its DREP may have been lost.
      if (message == DREQ && !wrong_qpn) answer(DREP, {receivers_id, senders_id, 224'h0});
    end
  endtask

  task on_timer(input [1:0] slot);
    begin
      due[slot] <= now + nanoseconds(timeout[slot]);
      sends_left[slot] <= sends_left[slot] - 1;
      if (sends_left[slot] == 0) begin
        if (FAULT_ONE_REP == 0) state[slot] <= FREE;
        sends_left[slot] <= 0;
      end else if (state[slot] == CLOSING) begin
        send(peer_mac[slot], peer_ip[slot], DREQ, {32'h0, own_id[slot]}, {own_id[slot], peer_id[slot], peer_qpn[slot], 200'h0});
      end else begin
        send(peer_mac[slot], peer_ip[slot], REP, request_tid[slot], {
          {own_id[slot], peer_id[slot], 32'h0},
          {own_qpn(slot), 8'h0, 32'h0},
          {own_id[slot][23:0] * 24'h9e_3779, 8'h0},  // a starting PSN that differs each time
          {16'h0, 8'h02, 8'he0},                     // no READs, no failover, 7 RNR retries
          GUID
        });
      end
    end
  endtask

  integer each;

  always @(posedge clk) begin
    now <= now + {32'h0, PERIOD_NS};
    out_start <= 0;
    if (rst) begin
      for (each = 0; each < SLOTS; each = each + 1) state[each] <= FREE;
      now <= 0;
      next_id <= 32'h1000;
      turn <= 0;
      out_psn <= 0;
      out_unsealed <= 0;
    end else if (out_unsealed) begin
      `FIELD(out, IPV4 + 10, 16) <= ip_checksum(`FIELD(out, IPV4, 160));
      `FIELD(out, ICRC, 32) <= icrc(out);
      out_unsealed <= 0;
      out_start <= 1;
    end else if (can_send && in_full) begin
      if (is_arp_for_us) answer_arp;
      else if (is_cm_for_us) begin
        if (icrc(in) == `IN(ICRC, 32) || FAULT_ANY_ICRC != 0) begin
          case (`IN(MAD + 16, 16))
            REQ: on_req;
            SIDR_REQ: answer(SIDR_REP, {senders_id, 8'd1, 56'h0, `IN(BODY + 8, 64), 128'h0});  // no such service
            default: on_other(`IN(MAD + 16, 16));
          endcase
        end
      end
    end else if (can_send) begin
      if ((state[turn] == REPLYING || state[turn] == CLOSING) && now >= due[turn]) on_timer(turn);
      turn <= turn + 1;
    end
  end

  `undef IN
  `undef FIELD
endmodule
