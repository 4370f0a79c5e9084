package io.rocecm.ernic.dump;

import io.rocecm.api.internal.UserText;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.map.RegisterMap;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a saved dump, be it an image of the window or a text. */
public final class SavedDump {
    private static final int MOST_TEXT_BYTES = 32 << 20;
    private static final int BYTES_TO_TELL_TEXT = 4096;

    private SavedDump() {}

    public static Snapshot read(InputStream saved, RegisterMap map, @Nullable Long origin) throws IOException {
        InputStream in = new BufferedInputStream(saved);
        in.mark(BYTES_TO_TELL_TEXT);
        byte[] start = in.readNBytes(BYTES_TO_TELL_TEXT);
        in.reset();
        if (isImage(start)) {
            return Snapshot.of(map, image(in, map, origin), map.generation().maxQpn());
        }
        byte[] text = in.readNBytes(MOST_TEXT_BYTES + 1);
        if (text.length > MOST_TEXT_BYTES) {
            throw new IOException("a text dump may have at most " + (MOST_TEXT_BYTES >> 20) + " MiB");
        }
        return TextDump.read(text, map, origin);
    }

    /** Most registers are zero, or all ones on a dead device. A serial console's log has a few such bytes too. */
    private static boolean isImage(byte[] start) throws IOException {
        long unprintable =
                IntStream.range(0, start.length).filter(at -> start[at] < '\t').count();
        return !UserText.of(new ByteArrayInputStream(start)).marked()
                && IntStream.range(0, start.length).anyMatch(at -> start[at] == 0 || start[at] == -1)
                && unprintable > start.length / 4;
    }

    private static RegisterWindow image(InputStream in, RegisterMap map, @Nullable Long origin) throws IOException {
        // Not skip, which seeks too.
        for (long left = origin == null ? 0 : origin; left > 0; left -= BYTES_TO_TELL_TEXT) {
            if (in.readNBytes((int) Math.min(left, BYTES_TO_TELL_TEXT)).length == 0) {
                throw new IOException("it ends before offset 0x%x".formatted(origin));
            }
        }
        IntBuffer words = ByteBuffer.wrap(in.readNBytes(Snapshot.sizeOf(map)))
                .order(ByteOrder.LITTLE_ENDIAN)
                .asIntBuffer();
        RegisterWindow image = RegisterWindow.inMemory(Math.max(1, words.limit()) * Integer.BYTES);
        while (words.hasRemaining()) {
            image.write(words.position() * Integer.BYTES, words.get());
        }
        return image;
    }
}
