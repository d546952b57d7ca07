package dev.tailrace.connector.mysql.value;

/** Unsigned numbers of any width up to eight bytes. */
public final class Bytes {
    private Bytes() {}

    public static long littleEndian(byte[] bytes, int at, int length) {
        long number = 0;
        for (int index = at + length - 1; index >= at; index--) {
            number = number << 8 | (bytes[index] & 0xFF);
        }
        return number;
    }

    static long bigEndian(byte[] bytes, int at, int length) {
        long number = 0;
        for (int index = at; index < at + length; index++) {
            number = number << 8 | (bytes[index] & 0xFF);
        }
        return number;
    }
}
