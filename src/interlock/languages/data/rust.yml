title: Rust
endings: {.rs: rust}
extension: rust
comments: [line_comment, block_comment]
strings: [string_literal, raw_string_literal]
may_be_empty: [source_file, doc_comment, string_content]

syntax:
  comments:
    - line_comment
    - '\A(?:#!(?!\s*\[).*\n)?(?:\s*---[\s\S]*?\n---+|(?<=\n))'  # the front matter of a script
  nested_comments: true
  strings:
    - '\b[bc]?r(?P<hashes>#*)"[\s\S]*?"(?P=hashes)'
    - '''(?:[^''\\\n]|\\.[^''\n]{0,9})'''  # any other quote starts a lifetime or a label
    - '"(?:[^"\\]++|\\[\s\S])*+"'
  unclosed: ['(?:\b[bc]?r#*)?"[\s\S]*']
  impossible:
    - '(?:[\w")\]] +(?:[-*/%]|[-+*/=!]?=|&&)|(?<![\w''])[a-z\d]\w* +\+)\s*;'  # a bound may end in `+`
    # A field with no colon.
    - '(?m:^) *(?:pub +)?(?!(?:mut|ref|dyn|impl|box|const|pub|return|break|yield|use|where|become)\b)\w+ +\w+(?:<.*>)?,'
  semicolons: true
  macro: '\b(?:macro_rules!\s*\w+|macro\s+\w+|\w+!)\s*'

paths:
  inline_tests: ['test]', 'test)', 'test(', 'test,']
  inclusion_words: ['mod ', cfg]
  test_start: '#\[[\w:]*test\b[\s\S]{0,300}?\bfn (\w+)'

definitions:
  kinds:
    function_item: function
    function_signature_item: function
    closure_expression: function
    impl_item: class
    trait_item: class
    struct_item: type
    enum_item: type
    union_item: type
    type_item: type
    mod_item: module
  name: '$name|self:impl_item/type ~ ^(?:[^<]*::)?([^<]*)'
  parameters: $parameters/*!attribute_item
  parameter: {name: $pattern|self, type: $type}
  returns: $return_type
  async: $:function_modifiers/:async
  fields:
    - {kind: field_declaration enum_variant const_item static_item}

branches:
  kinds: [if_expression, for_expression, while_expression, loop_expression, match_arm]
  default: '_\s*=>'
  words: '(?:if|for|while|loop)\b|=>'

imports:
  resolver: rust
  separator: '::'
  statements:
    - kind: use_declaration
      each: $**:use_list/*!use_list!scoped_use_list|argument!use_list!scoped_use_list
      path: [$^^:scoped_use_list/path, '$self:use_as_clause/path|self ~ ^(?!self$).*']
      alias: $alias
    - {kind: extern_crate_declaration, module: $name, alias: $alias|name}

# `#[test]` and its async kin, rstest, test-case, and macros that declare tests
outline:
  - is: test
    kind: function_item
    where: {$<:attribute_item: '#\[\s*(\w+::)*(test|rstest|test_case|quickcheck|proptest|\w+_test)\b.*'}
    marks: $<:attribute_item
  - {is: suite, kind: mod_item, marks: $<:attribute_item}
  - {is: mark, kind: inner_attribute_item}
  - {is: extension, kind: function_item const_item static_item impl_item macro_definition macro_invocation}
  - {is: enter, kind: declaration_list expression_statement ERROR}
  - {is: ignore}

marks:
  ignore: (skip true)
  cfg(test): ()
  '~ ^#!?\[cfg.*(?<=cfg)\((any\(\)|false|FALSE|not\(test\))\)': (skip true)
  cfg: (skip (other:cfg (source $MARK)))
  '~ ^#!?\[cfg_attr.*\bignore\b': (skip (other:cfg (source $MARK)))
  should_panic(expected=$MESSAGE): raises(match=$MESSAGE)
  should_panic($MESSAGE): raises(match=$MESSAGE)
  should_panic: raises()
  case|test_case($$$ROW): (row $$$ROW)

assertions:
  fails: panic unreachable
  chain_openers: assert
  catchers: catch_unwind
  is_typed: true

self: [Self]

terms:
  boolean_literal: (constant)
  integer_literal float_literal: (number)
  string_literal raw_string_literal char_literal: (string)
  array_expression tuple_expression tuple_pattern slice_pattern: (list $$$*)
  struct_expression: (map $$$body/*)
  field_initializer: (pair (text $field) $value)
  shorthand_field_initializer: (pair (text) (name))
  scoped_identifier:
    - {where: {$path: '.*[A-Z<].*'}, term: $path.$name}
    - (name $name)
  field_expression: $value.$field
  index_expression:
    - {where: {$-1:range_expression: '(?!.*\.\.=).*'}, term: (item $0 (slice $-1))}
    - (item $0 $-1)
  call_expression: $function($$$arguments/*)
  tuple_struct_pattern: (call $$$*)
  try_expression: $0.unwrap()
  binary_expression unary_expression: (operation)
  expression_statement parenthesized_expression await_expression else_clause async_block unsafe_block: $0
  generic_function generic_type type_cast_expression: $0
  reference_expression reference_pattern mut_pattern: $-1
  closure_expression: (function [$$$parameters/*] (result $body))
  function_item:
    - where: $return_type
      term: (bind $name (function [$$$parameters/*!attribute_item!self_parameter] (result $body)))
    - (bind $name (function [$$$parameters/*!attribute_item!self_parameter] $body))
  parameter: $pattern
  empty_statement use_declaration unit_expression: ()
  block: (block $$$*)
  assignment_expression: (bind $left $right)
  return_expression: (return $$$*)
  break_expression: (break $$$*)
  continue_expression: (continue $$$*)
  for_expression: (each $pattern $value $body)
  loop_expression while_expression: (loop $body)

rewrites:
  None: 'null'
