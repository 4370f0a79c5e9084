package io.rocecm.capture.packet;

import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;

/** The fields of a TCP header, for {@link Packet#get} with {@link Layer#TCP}. */
public final class TcpFields {
    private static final Layout.Builder FIELDS = Layout.builder("TCP", 20);
    public static final Field SOURCE_PORT = FIELDS.bits("sourcePort", 0, 0, 16, Format.DECIMAL);
    public static final Field DESTINATION_PORT = FIELDS.bits("destinationPort", 2, 0, 16, Format.DECIMAL);
    public static final Field SEQUENCE = FIELDS.bits("sequence", 4, 0, 32, Format.DECIMAL);
    public static final Field ACKNOWLEDGED = FIELDS.bits("acknowledged", 8, 0, 32, Format.DECIMAL);
    /** In four-byte words. */
    public static final Field HEADER_LENGTH = FIELDS.bits("headerLength", 12, 0, 4, Format.DECIMAL);

    public static final Field ACK = FIELDS.bits("ack", 13, 3, 1, Format.FLAG);
    public static final Field PSH = FIELDS.bits("psh", 13, 4, 1, Format.FLAG);
    public static final Field RST = FIELDS.bits("rst", 13, 5, 1, Format.FLAG);
    public static final Field SYN = FIELDS.bits("syn", 13, 6, 1, Format.FLAG);
    public static final Field FIN = FIELDS.bits("fin", 13, 7, 1, Format.FLAG);
    public static final Field WINDOW = FIELDS.bits("window", 14, 0, 16, Format.DECIMAL);
    public static final Field CHECKSUM = FIELDS.bits("checksum", 16, 0, 16, Format.HEX);
    public static final Layout LAYOUT = FIELDS.build();

    private TcpFields() {}
}
