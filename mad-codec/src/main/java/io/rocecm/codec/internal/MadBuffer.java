package io.rocecm.codec.internal;

import io.rocecm.codec.Field;
import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.UnknownMessage;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Deth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Icrc;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Udp;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.Objects;

/**
 * A CM message on its way out. Its fields are written straight into the frame that will carry it, which starts as a copy of
 * a template, so it is encoded once. For one thread.
 */
public final class MadBuffer {
    private static final byte[] OVER_IPV4 = template(new Gid(0, 0xFFFFL << Integer.SIZE).toAddress());
    private static final byte[] OVER_IPV6 = template(Gid.ZERO.toAddress());
    private static final int BEFORE_THE_MAD = Udp.SIZE + Bth.SIZE + Deth.SIZE;
    private static final int ADDRESS_SIZE = 16;
    private static final MethodHandle NEW_FRAME = frameConstructor();

    private final MessageType type;
    private final int udp;
    private byte[] bytes;

    /** Whether a frame owns the bytes, which must then stay as they are. */
    private boolean shared;

    /** A message whose fields are all zero, between two addresses of one family. */
    public MadBuffer(InetAddress source, InetAddress destination, MessageType type, long transactionId) {
        this.type = type;
        if (destination instanceof Inet6Address) {
            udp = Ipv6.SIZE;
            bytes = OVER_IPV6.clone();
            Ipv6.SOURCE.writeBytes(bytes, 0, source.getAddress());
            Ipv6.DESTINATION.writeBytes(bytes, 0, destination.getAddress());
        } else {
            udp = Ipv4.SIZE;
            bytes = OVER_IPV4.clone();
            Ipv4.SOURCE.write(bytes, 0, RecentAddresses.bitsOf((Inet4Address) source));
            Ipv4.DESTINATION.write(bytes, 0, RecentAddresses.bitsOf((Inet4Address) destination));
        }
        MadHeader.ATTRIBUTE_ID.write(bytes, udp + BEFORE_THE_MAD, type.attributeId());
        MadHeader.TRANSACTION_ID.write(bytes, udp + BEFORE_THE_MAD, transactionId);
    }

    /** For a rare message, which may as well be built and copied. */
    public static MadBuffer copyOf(InetAddress source, InetAddress destination, Mad mad) {
        MadBuffer buffer = new MadBuffer(source, destination, mad.message().type(), 0);
        mad.header().copyTo(buffer.bytes, buffer.udp + BEFORE_THE_MAD);
        mad.message().copyTo(buffer.bytes, buffer.body());
        return buffer;
    }

    private static byte[] template(InetAddress family) {
        Mad empty = Mad.of(0, UnknownMessage.builder().build());
        return Frame.builder().addresses(family, family).mad(empty).build().toBytes();
    }

    public MessageType type() {
        return type;
    }

    /** Sets the IP header's traffic class and, on IPv6, its flow label. */
    public MadBuffer marked(int trafficClass, int flowLabel) {
        if (udp == Ipv6.SIZE) {
            Ipv6.TRAFFIC_CLASS.write(own(), 0, trafficClass);
            Ipv6.FLOW_LABEL.write(own(), 0, flowLabel);
        } else {
            Ipv4.TRAFFIC_CLASS.write(own(), 0, trafficClass);
        }
        return this;
    }

    /** Sets a field of the message. */
    public MadBuffer set(Field field, long value) {
        field.write(own(), body(), value);
        return this;
    }

    /** Sets a field of a header that lies in the message's field {@code part}. */
    public MadBuffer set(Field part, Field field, long value) {
        field.write(own(), body() + part.offset(), value);
        return this;
    }

    /** Copies bytes into a field of the message, after its first {@code skipped}. */
    public MadBuffer setBytes(Field field, int skipped, byte[] value) {
        Objects.checkFromIndexSize(skipped, value.length, field.length());
        System.arraycopy(value, 0, own(), body() + field.offset() + skipped, value.length);
        return this;
    }

    /** Sets a field of 16 bytes as the IP CM header has it, where an IPv4 address follows zeros. */
    public MadBuffer setAddress(Field part, Field field, InetAddress address) {
        byte[] value = address.getAddress();
        return setBytes(part, field.offset() + ADDRESS_SIZE - value.length, value);
    }

    /** Sets a GID, where an IPv4 address follows two bytes of ones. */
    public MadBuffer setGid(Field part, Field field, InetAddress address) {
        setBytes(part, field.offset() + ADDRESS_SIZE - Integer.BYTES - 2, new byte[] {-1, -1});
        return setAddress(part, field, address);
    }

    /** Fills in the rest of the headers and the ICRC. Only a second frame of the same message costs a copy. */
    public Frame toFrame(int sourcePort, int psn) {
        byte[] frame = own();
        Udp.SOURCE_PORT.write(frame, udp, sourcePort);
        Bth.PSN.write(frame, udp + Udp.SIZE, psn);
        if (udp == Ipv4.SIZE) {
            Ipv4.CHECKSUM.write(frame, 0, 0);
            Ipv4.CHECKSUM.write(frame, 0, Checksum.finish(Checksum.sum(frame, 0, udp)));
        }
        int covered = frame.length - Icrc.SIZE;
        Icrc.VALUE.write(frame, covered, Icrc.compute(frame, 0, covered));
        shared = true;
        try {
            return (Frame) NEW_FRAME.invokeExact(frame, 0, udp);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    /** It neither copies nor checks, so it is closed to users, and with that to other packages. */
    private static MethodHandle frameConstructor() {
        try {
            return MethodHandles.privateLookupIn(Frame.class, MethodHandles.lookup())
                    .findConstructor(
                            Frame.class, MethodType.methodType(void.class, byte[].class, int.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Frame has changed", e);
        }
    }

    private int body() {
        return udp + BEFORE_THE_MAD + MadHeader.SIZE;
    }

    private byte[] own() {
        if (shared) {
            bytes = bytes.clone();
            shared = false;
        }
        return bytes;
    }
}
