package dev.rowmajor.kernels.op;

import static dev.rowmajor.kernels.tensor.ElementType.BOOL;
import static dev.rowmajor.kernels.tensor.ElementType.FLOAT32;
import static dev.rowmajor.kernels.tensor.ElementType.FLOAT64;
import static dev.rowmajor.kernels.tensor.ElementType.INT32;
import static dev.rowmajor.kernels.tensor.ElementType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowmajor.kernels.graph.Call;
import dev.rowmajor.kernels.graph.Input;
import dev.rowmajor.kernels.graph.Value;
import dev.rowmajor.kernels.tensor.ElementType;
import dev.rowmajor.kernels.tensor.Shape;
import dev.rowmajor.kernels.tensor.TensorType;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class SchemaTest {
  private static SchemaBuilder op() {
    return Schema.named("op").type("T: float");
  }

  private static Call call(SchemaBuilder schema, int outputs, ElementType... inputs) {
    return Call.of(
        Operator.of(schema.build(), arguments -> Collections.nCopies(outputs, Shape.of(2))),
        Stream.of(inputs)
            .map(type -> new Input("in", TensorType.of(type, 2)))
            .toArray(Value[]::new));
  }

  private static Schema with(String attribute) {
    return op().inputs("x: T").outputs("y: T").attribute(attribute).build();
  }

  @Test
  void anOptionalInputMayBeLeftOutButNoOtherAndNoneAdded() {
    SchemaBuilder schema = op().inputs("x: T", "bias?: T").outputs("y: T");
    assertThat(call(schema, 1, FLOAT32).type().element()).isEqualTo(FLOAT32);
    assertThat(call(schema, 1, FLOAT64, FLOAT64).type().element()).isEqualTo(FLOAT64);
    assertThatThrownBy(() -> call(schema, 1))
        .hasMessage("[INVALID_ARGUMENT] op: takes the arguments [x, bias?], but got 0");
    assertThatThrownBy(() -> call(schema, 1, FLOAT32, FLOAT32, FLOAT32))
        .hasMessageEndingWith("but got 3");
  }

  @Test
  void variadicInputsTakeAnyNumberAndAreNumberedInErrors() {
    SchemaBuilder some = op().inputs("parts+: T").outputs("y: T");
    assertThat(call(some, 1, FLOAT32, FLOAT32, FLOAT32).operands()).hasSize(3);
    assertThatThrownBy(() -> call(some, 1)).hasMessageContaining("[parts+], but got 0");
    SchemaBuilder any = op().inputs("x: T", "ids*: int64").outputs("y: T");
    assertThat(call(any, 1, FLOAT32).operands()).hasSize(1);
    assertThatThrownBy(() -> call(any, 1, FLOAT32, INT64, INT32))
        .hasMessage("[TYPE_MISMATCH] op: ids_1 must be int64, but is int32");
  }

  @Test
  void outputsHaveTheirNamesAndTypesAndMayBeOptionalOrVariadic() {
    SchemaBuilder schema = op().inputs("x: T").outputs("y: T", "at?: int64", "rest*: bool");
    assertThat(call(schema, 1, FLOAT64).results()).hasSize(1);
    assertThat(call(schema, 4, FLOAT64).outputs())
        .map(output -> output.name() + " " + output.value().type())
        .containsExactly("y float64[2]", "at int64[2]", "rest_0 bool[2]", "rest_1 bool[2]");
  }

  @Test
  void shapeInferenceIsHeldToTheSchema() {
    SchemaBuilder schema = op().inputs("x: T").outputs("y: T");
    assertThatThrownBy(() -> call(schema, 2, FLOAT32))
        .hasMessageStartingWith("[INVALID_SCHEMA] op: shape inference gave [[2], [2]]");
    Operator vague = Operator.of(schema.build(), arguments -> List.of(Shape.of(Shape.FREE)));
    assertThat(Call.of(vague, new Input("x", TensorType.of(FLOAT32, Shape.FREE))).type())
        .hasToString("float32[?]");
    assertThatThrownBy(() -> Call.of(vague, new Input("x", TensorType.of(FLOAT32, 2))))
        .hasMessageStartingWith("[INVALID_SCHEMA]");
  }

  @Test
  void aTypeVariableStandsForOneTypeOfItsSet() {
    SchemaBuilder schema =
        op().type("I: {int32, int64}").inputs("a: T", "b: T", "i: I", "z: any").outputs("y: I");
    assertThat(call(schema, 1, FLOAT32, FLOAT32, INT32, BOOL).type().element()).isEqualTo(INT32);
    assertThatThrownBy(() -> call(schema, 1, FLOAT32, FLOAT64, INT32, BOOL))
        .hasMessage(
            "[TYPE_MISMATCH] op: b must be float32 like the other inputs of type T, but is float64");
    assertThatThrownBy(() -> call(schema, 1, INT32, INT32, INT32, BOOL))
        .hasMessageEndingWith("a must be float32 or float64, but is int32");
  }

  @Test
  void anAttributeMayGiveAnOutputItsType() {
    SchemaBuilder schema = op().attribute("to: type = int64").inputs("x: T").outputs("y: to");
    assertThat(call(schema, 1, FLOAT32).type().element()).isEqualTo(INT64);
  }

  static Stream<List<Object>> attributes() {
    return Stream.of(
        List.of("int", "-3", -3L, "1.5"),
        List.of("float", "1e-2", 0.01, "1f"),
        List.of("bool", "TRUE", true, "1"),
        List.of("type", "int64", INT64, "float16"),
        List.of("shape", "[2, -1]", Shape.of(2, -1), "[-2]"),
        List.of("{sum, mean}", "mean", "mean", "max"),
        List.of("list(int)", "[1, 2]", List.of(1L, 2L), "[1, x]"),
        List.of("list(float)", "[]", List.of(), "[1,]"),
        List.of("list(type)", "bool, int32", List.of(BOOL, INT32), "int"),
        List.of("list({a, b})", "[b, a]", List.of("b", "a"), "[c]"));
  }

  @ParameterizedTest
  @MethodSource("attributes")
  void eachTypeOfAttributeTakesItsValuesTextsAndDefaultsAndNoOthers(List<Object> example) {
    Schema schema = with("a: " + example.get(0));
    Attributes expected = Attributes.of("a", example.get(2));
    assertThat(schema.parse(Map.of("a", (String) example.get(1)))).isEqualTo(expected);
    assertThat(schema.complete(expected)).isEqualTo(expected);
    assertThat(with("a: " + example.get(0) + " = " + example.get(1)).complete(Attributes.NONE))
        .isEqualTo(expected);
    assertThatThrownBy(() -> schema.parse(Map.of("a", (String) example.get(3))))
        .hasMessageStartingWith("[TYPE_MISMATCH]");
    assertThatThrownBy(() -> schema.complete(Attributes.of("a", 'c')))
        .hasMessageStartingWith("[TYPE_MISMATCH]");
  }

  @Test
  void stringsAreKeptAsTheyAreAndJavasNumbersWiden() {
    assertThat(with("a: string = x=1").parse(Map.of()).text("a")).isEqualTo("x=1");
    assertThat(with("a: string").parse(Map.of("a", " b, c")).text("a")).isEqualTo(" b, c");
    assertThat(with("a: int").complete(Attributes.of("a", 3)).integer("a")).isEqualTo(3);
    assertThat(with("a: float").complete(Attributes.of("a", 3)).number("a")).isEqualTo(3);
  }

  @Test
  void missingMistypedAndUnknownAttributesAreDifferentErrors() {
    Schema schema = with("k: int");
    assertThatThrownBy(() -> schema.parse(Map.of()))
        .hasMessage("[MISSING_ATTRIBUTE] op: needs the option 'k', of type int");
    assertThatThrownBy(() -> schema.parse(Map.of("k", "two")))
        .hasMessage("[TYPE_MISMATCH] op: option 'k' takes a value of type int, but got 'two'");
    assertThatThrownBy(() -> schema.parse(Map.of("n", "2")))
        .hasMessage("[INVALID_ARGUMENT] op: has no option 'n'; its options are [k]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          x T          | y: T    | k: int         | is not of the form
          x: U         | y: T    | k: int         | the type of 'x: U' is not declared
          x: k         | y: bool | k: int         | the type of 'x: k' is not declared
          x: T;x: T    | y: T    | k: int         | 'x' is declared twice
          x: T         | x: T    | k: int         | 'x' is declared twice
          a?: T;b: T   | y: T    | k: int         | 'b: T' cannot follow 'a?: T'
          a+: T;b?: T  | y: T    | k: int         | cannot follow
          x: T         | y?: T   | k: int         | the first output must not be optional
          x?: T        | y: T    | k: int         | no required input or attribute gives the type
          x: T         | y: any  | k: int         | no required input or attribute gives the type
          x: T         | y: T    | k: complex     | 'complex' is not an attribute's type
          x: T         | y: T    | k: int = 0.5   | the default does not have the attribute's type
          x: T         | y: T    | T: int         | the name 'T' is taken
          """)
  void aBadSpecIsRefused(String inputs, String output, String attribute, String problem) {
    assertThatThrownBy(
            () -> op().inputs(inputs.split(";", -1)).outputs(output).attribute(attribute).build())
        .hasMessageStartingWith("[INVALID_SCHEMA] op: ")
        .hasMessageContaining(problem);
  }

  @Test
  void aBadNameOrTypeVariableIsRefused() {
    assertThatThrownBy(() -> Schema.named("my.op")).hasMessageContaining("only letters");
    assertThatThrownBy(() -> op().type("U: {half}")).hasMessageContaining("names no element type");
    assertThatThrownBy(() -> op().type("U: {}")).hasMessageContaining("needs a type");
    assertThatThrownBy(() -> op().type("U: float = float32")).hasMessageContaining("no default");
  }
}
