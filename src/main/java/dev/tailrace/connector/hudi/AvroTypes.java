package dev.tailrace.connector.hudi;

import java.math.BigInteger;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** The Avro schema of a row type, as Hudi's own Flink connector maps it. */
final class AvroTypes {
    private AvroTypes() {}

    static Schema schemaOf(String table, RowType type) {
        return record(table.replaceAll("\\W|^\\d", "_") + "_record", type);
    }

    static Schema withoutNull(Schema schema) {
        return schema.isUnion()
                ? schema.getTypes().stream()
                        .filter(branch -> branch.getType() != Schema.Type.NULL)
                        .findFirst()
                        .orElseThrow()
                : schema;
    }

    private static Schema record(String name, RowType type) {
        return Schema.createRecord(
                name,
                null,
                "hoodie",
                false,
                type.getFields().stream()
                        .map(field -> {
                            HudiOptions.require(
                                    field.getName().matches("(?!_hoodie_)[A-Za-z_]\\w*"),
                                    "`%s` is not a column name that Hudi takes, which is made of A-Z, a-z, digits and _"
                                            .formatted(field.getName()));
                            return new Schema.Field(
                                    field.getName(),
                                    nullable(name + "_" + field.getName(), field.getType()),
                                    null,
                                    JsonProperties.NULL_VALUE);
                        })
                        .toList());
    }

    private static Schema nullable(String name, LogicalType type) {
        return Schema.createUnion(Schema.create(Schema.Type.NULL), of(name, type));
    }

    private static Schema of(String name, LogicalType type) {
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
            case TINYINT, SMALLINT, INTEGER -> Schema.create(Schema.Type.INT);
            case BIGINT -> Schema.create(Schema.Type.LONG);
            case FLOAT -> Schema.create(Schema.Type.FLOAT);
            case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
            case CHAR, VARCHAR -> Schema.create(Schema.Type.STRING);
            case BINARY, VARBINARY -> Schema.create(Schema.Type.BYTES);
            case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
            case TIME_WITHOUT_TIME_ZONE -> LogicalTypes.timeMillis().addToSchema(Schema.create(Schema.Type.INT));
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> {
                int precision = LogicalTypeChecks.getPrecision(type);
                yield (precision <= 3 ? LogicalTypes.timestampMillis() : LogicalTypes.timestampMicros())
                        .addToSchema(Schema.create(Schema.Type.LONG));
            }
            case DECIMAL -> {
                DecimalType decimal = (DecimalType) type;
                yield LogicalTypes.decimal(decimal.getPrecision(), decimal.getScale())
                        .addToSchema(Schema.createFixed(
                                name,
                                null,
                                "hoodie",
                                BigInteger.TEN.pow(decimal.getPrecision()).bitLength() / 8 + 1));
            }
            case ARRAY -> Schema.createArray(nullable(name, type.getChildren().get(0)));
            case MAP -> {
                HudiOptions.require(
                        type.getChildren().get(0).is(LogicalTypeFamily.CHARACTER_STRING),
                        "the keys of a map in Hudi must be strings");
                yield Schema.createMap(nullable(name, type.getChildren().get(1)));
            }
            case ROW -> record(name, (RowType) type);
            default -> throw new ValidationException("a Hudi table cannot hold the type " + type.asSummaryString());
        };
    }
}
