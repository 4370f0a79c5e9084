package io.rocecm.host.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.LastErrorException;
import com.sun.jna.Native;
import com.sun.jna.NativeLong;
import com.sun.jna.Platform;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Tells systemd how the daemon is doing. That takes a Unix datagram, which Java cannot send by itself. */
public final class ServiceManager {
    private static final short AF_UNIX = 1;
    private static final int SOCK_DGRAM = 2;
    private static final int MSG_DONTWAIT = 0x40;

    private ServiceManager() {}

    /** The socket is the value of {@code NOTIFY_SOCKET}, and the state is like {@code READY=1}. */
    public static void tell(String socket, String state) throws IOException {
        byte[] name = socket.replaceFirst("^@", "\0").getBytes(UTF_8);
        byte[] address = new byte[Short.BYTES + name.length];
        ByteBuffer.wrap(address)
                .order(ByteOrder.nativeOrder())
                .putShort(AF_UNIX)
                .put(name);
        byte[] message = state.getBytes(UTF_8);
        try {
            int descriptor = Libc.socket(AF_UNIX, SOCK_DGRAM, 0);
            try {
                Libc.sendto(descriptor, message, new NativeLong(message.length), MSG_DONTWAIT, address, address.length);
            } finally {
                Libc.close(descriptor);
            }
        } catch (LastErrorException | LinkageError e) {
            throw new IOException("cannot tell the service manager at " + socket + ": " + e.getMessage(), e);
        }
    }

    private static final class Libc {
        static {
            Native.register(Libc.class, Platform.C_LIBRARY_NAME);
        }

        static native int socket(int family, int type, int protocol) throws LastErrorException;

        static native NativeLong sendto(
                int descriptor, byte[] bytes, NativeLong length, int flags, byte[] address, int addressLength)
                throws LastErrorException;

        static native int close(int descriptor);
    }
}
