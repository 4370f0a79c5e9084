package io.rocecm.codec.frame;

/** Runs a CRC-32 register backwards. A value is a polynomial over GF(2), reflected: the highest bit is x^0. */
final class CrcRegister {
    private static final int POLYNOMIAL = 0xEDB88320;
    private static final int ONE = 0x80000000;

    /** Entry k is x^(-8 * 2^k), which undoes 2^k bytes. */
    private static final int[] UNDO = new int[Integer.SIZE];

    static {
        int undo = ONE;
        for (int bit = 0; bit < 8; bit++) {
            undo = (undo & ONE) != 0 ? ((undo ^ POLYNOMIAL) << 1) | 1 : undo << 1;
        }
        for (int k = 0; k < UNDO.length; k++) {
            UNDO[k] = undo;
            undo = multiply(undo, undo);
        }
    }

    private CrcRegister() {}

    /** What the register held {@code zeroBytes} bytes of zeros earlier. */
    static int rewind(int register, int zeroBytes) {
        int result = register;
        for (int left = zeroBytes; left != 0 && result != 0; left &= left - 1) {
            result = multiply(result, UNDO[Integer.numberOfTrailingZeros(left)]);
        }
        return result;
    }

    private static int multiply(int left, int right) {
        int product = 0;
        int term = right;
        for (int bits = left; bits != 0; bits <<= 1) {
            product ^= term & (bits >> 31);
            term = (term >>> 1) ^ (POLYNOMIAL & -(term & 1));
        }
        return product;
    }
}
