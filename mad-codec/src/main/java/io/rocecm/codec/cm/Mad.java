package io.rocecm.codec.cm;

import io.rocecm.codec.DecodeError;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.Difference;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A management datagram: a header and a message, 256 bytes in all. Immutable and thread-safe.
 *
 * <p>The header's class and attribute id decide the message's type; another class or attribute gives an
 * {@link UnknownMessage}. Versions and the method are not examined, so that a receiver can answer them as it sees fit.
 */
public final class Mad {
    /** Bytes on the wire. */
    public static final int SIZE = MadHeader.SIZE + CmMessage.SIZE;

    private static final MadHeader CM_SEND = MadHeader.builder().build();

    private final byte[] whole;
    private final int start;
    private final CmMessage message;

    private Mad(byte[] bytes, int offset) {
        whole = bytes;
        start = offset;
        MadHeader header = header();
        message = MessageType.of(header.managementClass(), header.attributeId()).view(bytes, offset + MadHeader.SIZE);
    }

    /** A CM message with the usual header: class version 2 and method Send. */
    public static Mad of(long transactionId, CmMessage message) {
        byte[] bytes = join(CM_SEND, message);
        MadHeader.TRANSACTION_ID.write(bytes, 0, transactionId);
        return new Mad(bytes, 0);
    }

    /** A message with the given header, whose attribute id is set to match unless it is an {@link UnknownMessage}. */
    public static Mad of(MadHeader header, CmMessage message) {
        return new Mad(join(header, message), 0);
    }

    /** Decodes a copy of exactly 256 bytes. */
    public static Decoded<Mad> decode(byte[] bytes) {
        return wrap(bytes.clone(), 0, bytes.length);
    }

    /**
     * Decodes exactly 256 bytes without copying them, so the caller must never change them afterwards. Offsets in an error
     * count from the start of the array.
     */
    public static Decoded<Mad> wrap(byte[] bytes, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        if (length == SIZE) {
            return new Decoded.Ok<>(new Mad(bytes, offset));
        }
        if (length > SIZE) {
            return new Decoded.Failure<>(
                    new DecodeError(DecodeError.Reason.BAD_LENGTH, MadHeader.LAYOUT.name(), "length", offset, length));
        }
        if (length < MadHeader.SIZE) {
            return new Decoded.Failure<>(MadHeader.LAYOUT.truncated(offset, length));
        }
        MessageType type = MessageType.of(
                MadHeader.MANAGEMENT_CLASS.readInt(bytes, offset), MadHeader.ATTRIBUTE_ID.readInt(bytes, offset));
        return new Decoded.Failure<>(type.layout().truncated(offset + MadHeader.SIZE, length - MadHeader.SIZE));
    }

    public MadHeader header() {
        return new MadHeader(whole, start);
    }

    public CmMessage message() {
        return message;
    }

    /** The vendor options of a REQ, REP or SIDR_REP, and {@link Ece#NONE} for any other message. */
    public Ece ece() {
        if (message instanceof Req req) {
            return new Ece(req.vendorId(), header().attributeModifier());
        }
        if (message instanceof Rep rep) {
            return new Ece(rep.vendorId(), header().attributeModifier());
        }
        return message instanceof SidrRep rep ? new Ece(rep.vendorId(), header().attributeModifier()) : Ece.NONE;
    }

    /**
     * This MAD with other vendor options.
     *
     * @throws IllegalStateException unless it is a REQ, REP or SIDR_REP
     */
    public Mad withEce(Ece ece) {
        MadHeader withOptions =
                header().toBuilder().attributeModifier(ece.options()).build();
        if (message instanceof Req req) {
            return of(withOptions, req.toBuilder().vendorId(ece.vendorId()).build());
        }
        if (message instanceof Rep rep) {
            return of(withOptions, rep.toBuilder().vendorId(ece.vendorId()).build());
        }
        if (message instanceof SidrRep rep) {
            return of(withOptions, rep.toBuilder().vendorId(ece.vendorId()).build());
        }
        throw new IllegalStateException("only REQ, REP and SIDR_REP carry ECE, not " + message.type());
    }

    /** The fields that differ in the headers and, if both messages are of one type, in the messages. */
    public List<Difference> diff(Mad other) {
        List<Difference> differences = new ArrayList<>(header().diff(other.header()));
        if (message.type() == other.message.type()) {
            differences.addAll(message.diff(other.message));
        }
        return List.copyOf(differences);
    }

    public byte[] toBytes() {
        return join(header(), message);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Mad mad && header().equals(mad.header()) && message.equals(mad.message);
    }

    @Override
    public int hashCode() {
        return 31 * header().hashCode() + message.hashCode();
    }

    @Override
    public String toString() {
        return header() + " " + message;
    }

    private static byte[] join(MadHeader header, CmMessage message) {
        byte[] bytes = new byte[SIZE];
        header.copyTo(bytes, 0);
        message.copyTo(bytes, MadHeader.SIZE);
        if (message.type() != MessageType.UNKNOWN) {
            MadHeader.ATTRIBUTE_ID.write(bytes, 0, message.type().attributeId());
        }
        return bytes;
    }
}
