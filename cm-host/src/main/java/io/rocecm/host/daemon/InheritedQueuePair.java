package io.rocecm.host.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rocecm.api.PathAttributes;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Route;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A queue pair of the last run. The journal has its {@link Deed} in front of the device's bytes, and the device sees only those. */
final class InheritedQueuePair implements QueuePairPort.Survivor {
    final QueuePairPort.Survivor survivor;
    /** Null if the last run ended before the connection was established. */
    final @Nullable Deed deed;

    private final Optional<byte[]> forDevice;

    /** Set once the device has taken it over. */
    @Nullable
    HeldQueuePair held;

    /**
     * What the daemon has to know of a connection after a restart.
     *
     * @param owner the client's name; empty if it has none
     * @param stepTimeout zero if the connection has no steps
     */
    record Deed(String owner, boolean active, Duration stepTimeout) {
        private static final int FIXED_BYTES = Byte.BYTES + Long.BYTES + Short.BYTES;

        byte[] before(byte[] device) {
            byte[] name = owner.getBytes(UTF_8);
            return ByteBuffer.allocate(FIXED_BYTES + name.length + device.length)
                    .put((byte) (active ? 1 : 0))
                    .putLong(stepTimeout.toNanos())
                    .putShort((short) name.length)
                    .put(name)
                    .put(device)
                    .array();
        }

        static Deed read(ByteBuffer saved) {
            boolean active = saved.get() != 0;
            Duration stepTimeout = Duration.ofNanos(saved.getLong());
            byte[] name = new byte[saved.getShort()];
            saved.get(name);
            return new Deed(new String(name, UTF_8), active, stepTimeout);
        }
    }

    InheritedQueuePair(QueuePairPort.Survivor survivor) {
        this.survivor = survivor;
        byte[] saved = survivor.saved().orElse(null);
        if (saved == null) {
            deed = null;
            forDevice = Optional.empty();
        } else {
            ByteBuffer bytes = ByteBuffer.wrap(saved);
            deed = Deed.read(bytes);
            forDevice = Optional.of(Arrays.copyOfRange(saved, bytes.position(), saved.length));
        }
    }

    @Override
    public QueuePair queuePair() {
        return survivor.queuePair();
    }

    @Override
    public Route route() {
        return survivor.route();
    }

    @Override
    public PathAttributes pathAttributes() {
        return survivor.pathAttributes();
    }

    @Override
    public Optional<byte[]> saved() {
        return forDevice;
    }

    @Override
    public QueuePairPort.Events events() {
        return new FatalWatch(survivor.events(), () -> held == null ? null : held.connection());
    }
}
