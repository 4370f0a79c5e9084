package io.rocecm.capture.mpa;

import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.capture.packet.TcpFields;
import java.nio.ByteBuffer;

/**
 * What reassembly needs of a TCP segment.
 *
 * @param sequence of its first byte of payload, so one past a SYN's own number
 * @param captured the payload as far as the capture holds it; the bytes are the reader's
 * @param length of the payload on the wire
 */
record TcpSegment(Moment at, int sequence, ByteBuffer captured, int length, boolean fin) {
    static TcpSegment of(Packet packet) {
        return new TcpSegment(
                new Moment(packet.frame().number(), packet.frame().timeNanos()),
                packet.getInt(Layer.TCP, TcpFields.SEQUENCE) + packet.getInt(Layer.TCP, TcpFields.SYN),
                payload(packet),
                packet.payloadLength(),
                packet.get(Layer.TCP, TcpFields.FIN) != 0);
    }

    static ByteBuffer payload(Packet packet) {
        return ByteBuffer.wrap(
                packet.bytes(), Math.max(packet.offset(Layer.PAYLOAD), 0), packet.capturedPayloadLength());
    }

    /** The sequence numbers that it takes. */
    int span() {
        return length + (fin ? 1 : 0);
    }

    TcpSegment copy() {
        ByteBuffer own = ByteBuffer.allocate(captured.remaining())
                .put(captured.duplicate())
                .flip();
        return new TcpSegment(at, sequence, own, length, fin);
    }
}
