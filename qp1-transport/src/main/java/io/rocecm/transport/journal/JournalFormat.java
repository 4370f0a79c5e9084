package io.rocecm.transport.journal;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.api.internal.Stages;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A journal is a line that names the format, and then records. A record is its length in two bytes, a letter for its kind,
 * its values, and a CRC-32C of all that. The first record names the device. Each later one describes a connection, in place
 * of any earlier description, or says that it is gone.
 */
final class JournalFormat {
    private static final int VERSION = 1;
    private static final String NAME = "rocecm journal ";
    private static final byte[] FIRST_LINE = (NAME + VERSION + "\n").getBytes(StandardCharsets.US_ASCII);
    private static final byte DEVICE = 'd';
    private static final byte GONE = '-';

    private JournalFormat() {}

    static byte[] header(String device) {
        return ByteBufUtil.getBytes(Unpooled.wrappedBuffer(
                FIRST_LINE, record(DEVICE, out -> out.writeCharSequence(device, StandardCharsets.UTF_8))));
    }

    static byte[] record(JournalEntry entry) {
        return record(entry.stage().code, out -> EntryCodec.write(out, entry));
    }

    static byte[] gone(int key) {
        return record(GONE, out -> out.writeInt(key));
    }

    private static byte[] record(byte kind, Consumer<ByteBuf> values) {
        ByteBuf out = Unpooled.buffer().writeShort(0).writeByte(kind);
        values.accept(out);
        out.setShort(0, out.writerIndex() - Short.BYTES);
        return ByteBufUtil.getBytes(out.writeInt(checksum(out)));
    }

    /** The connections that are not gone, oldest first. A file that was cut anywhere gives all that came before the cut. */
    static List<JournalEntry> read(Store store, String device) throws IOException {
        InputStream in = new BufferedInputStream(store.read());
        Map<Integer, JournalEntry> entries = new LinkedHashMap<>();
        checkFirstLine(in.readNBytes(FIRST_LINE.length), store.name());
        for (ByteBuf record = next(in, store); record != null; record = next(in, store)) {
            try {
                byte kind = record.readByte();
                if (kind == DEVICE) {
                    checkDevice(record.toString(StandardCharsets.UTF_8), device, store.name());
                } else if (kind == GONE) {
                    entries.remove(record.readInt());
                } else {
                    JournalEntry entry = EntryCodec.read(record, stageOf(kind));
                    entries.put(entry.key(), entry);
                }
            } catch (IllegalArgumentException | IndexOutOfBoundsException | UnknownHostException e) {
                throw new IOException(
                        "the journal " + store.name() + " has a record that makes no sense: " + Stages.describe(e), e);
            }
        }
        return List.copyOf(entries.values());
    }

    private static void checkFirstLine(byte[] line, String file) throws IOException {
        if (Arrays.equals(line, 0, line.length, FIRST_LINE, 0, line.length)) {
            return;
        }
        throw new IOException(
                new String(line, StandardCharsets.US_ASCII).startsWith(NAME)
                        ? "the journal " + file + " is not of format " + VERSION + "; a later release has written it"
                        : file + " is not a rocecm journal");
    }

    private static void checkDevice(String written, String ours, String file) throws IOException {
        if (!written.equals(ours)) {
            throw new IOException("the journal " + file + " belongs to another device: it was written for " + written
                    + ", and this is " + ours);
        }
    }

    private static JournalEntry.Stage stageOf(byte kind) {
        return Arrays.stream(JournalEntry.Stage.values())
                .filter(stage -> stage.code == kind)
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("its kind is " + kind));
    }

    /** Null at the end, and at a record that is torn or damaged. */
    private static @Nullable ByteBuf next(InputStream in, Store store) throws IOException {
        ByteBuf length = Unpooled.wrappedBuffer(in.readNBytes(Short.BYTES));
        if (length.readableBytes() < Short.BYTES) {
            return null;
        }
        int size = length.getUnsignedShort(0);
        ByteBuf record = Unpooled.wrappedBuffer(length, Unpooled.wrappedBuffer(in.readNBytes(size + Integer.BYTES)));
        int covered = Short.BYTES + size;
        if (record.readableBytes() < covered + Integer.BYTES) {
            return null;
        }
        if (record.getInt(covered) != checksum(record.slice(0, covered))) {
            Callbacks.warn(
                    "the rest of the journal " + store.name() + " is passed over",
                    new IOException("a record is damaged"));
            return null;
        }
        return record.slice(Short.BYTES, size);
    }

    private static int checksum(ByteBuf bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes.nioBuffer());
        return (int) crc.getValue();
    }
}
