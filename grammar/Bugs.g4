// The union of the JAGS, WinBUGS and NIMBLE model languages, with lacewing's definitions.
//
// The lexer reads bytes, not characters, so that offsets are file offsets and a comment may hold
// any encoding. No decision looks more than three tokens ahead, and expressions have a rule for
// each precedence level, since left recursion needs prediction, which is slow until it is warm.
grammar Bugs;

modelFile      : definitions+=definition* program definitions+=definition* EOF ;
definitionFile : definitions+=definition* EOF ;
// What is typed at the prompt
statementList  : (statements+=statement | ';')* EOF ;
expressionList : values+=expression (',' values+=expression)* EOF ;

program
  : ('var' declared+=variable (',' declared+=variable)* ';'?)?
    ('data' data=block ';'?)?
    ('model' name? ';'?)? model=block ';'?
  | name assign 'function' '(' ')' model=block ';'?
  | (name assign)? nimble='nimbleCode' '(' model=block ')' ';'?
  ;

// Statements

block     : '{' (statements+=statement | ';')* '}' ;
statement : relation | loop | choice | block ;
loop      : 'for' '(' name 'in' expression headingEnd=')' statement ;
choice    : 'if' '(' expression headingEnd=')' chosen=statement ('else' other=statement)? ;

relation  : target (assign expression | '~' name arguments bounds+=bound*) ;
// A link is never called T, I or C, which tells the next statement from a bound.
target    : link=NAME arguments | variable ;
bound     : (';' | '%_%')? letter=('T' | 'I' | 'C') arguments ;
// WinBUGS allows a space inside the arrow.
assign    : '<-' | '=' | '<' '-' ;

// Definitions

definition
  : 'distribution' variate=variable '~' signature body
  | 'function' signature (body | assign expression ';'?)
  ;
signature
  : names+=name ('|' names+=name)* '(' (parameters+=variable (',' parameters+=variable)*)? ')'
  ;
body : '{' (steps+=step | ';')* '}' ;
step : name (assign expression | arguments) ;

// Expressions, loosest first

expression  : conjunction (('||' | '|') conjunction)* ;
conjunction : negation (('&&' | '&') negation)* ;
negation    : '!' negation | comparison ;
comparison  : sum (('<' | COMPARISON) sum)? ;
sum         : product (('+' | '-') product)* ;
product     : special (('*' | '/') special)* ;
special     : sequence (SPECIAL sequence)* ;
sequence    : unary (':' unary)? ;
unary       : ('-' | '+') unary | power ;
power       : primary (POWER unary)? ;
primary
  : NUMBER
  | name (arguments ('$' part=name)?)? indices?
  | '(' expression ')' indices?
  ;

variable  : name indices? ;
indices   : '[' slots+=index (',' slots+=index)* ']' ;
index     : expression? ;
arguments : '(' slots+=argument (',' slots+=argument)* ')' ;
argument  : (label=name '=' expression | expression)? ;

// Only `for` and `in` are reserved.
name
  : NAME | 'model' | 'data' | 'var' | 'distribution' | 'function' | 'nimbleCode' | 'if' | 'else'
  | 'T' | 'I' | 'C'
  ;

// Tokens

FOR          : 'for' ;
IF           : 'if' ;
IN           : 'in' ;
MODEL        : 'model' ;
DATA         : 'data' ;
DISTRIBUTION : 'distribution' ;
FUNCTION     : 'function' ;

OPEN_BRACE        : '{' ;
CLOSE_BRACE       : '}' ;
OPEN_PARENTHESIS  : '(' ;
CLOSE_PARENTHESIS : ')' ;
OPEN_BRACKET      : '[' ;
CLOSE_BRACKET     : ']' ;
TILDE             : '~' ;
ARROW             : '<-' ;
EQUALS            : '=' ;
BAR               : '|' ;
NOT               : '!' ;
DOLLAR            : '$' ;
COLON             : ':' ;
LESS              : '<' ;
COMPARISON        : '>' | [<>=!] '=' ;
POWER             : '^' | '**' ;
SPECIAL           : '%' [a-zA-Z*/+\-]* '%' ;

NUMBER : (DIGITS ('.' DIGITS?)? | '.' DIGITS) ([eE] [+\-]? DIGITS)? 'L'? ;
NAME   : '.'? (LETTER | '_') (LETTER | [0-9._])* ;

// The last two are a no-break space and a byte-order mark.
SPACE            : ([ \t\r\n\f] | '\u00C2\u00A0' | '\u00EF\u00BB\u00BF')+ -> skip ;
LINE_COMMENT     : '#' ~[\r\n]* -> skip ;
BLOCK_COMMENT    : COMMENT_TEXT '*'+ '/' -> skip ;
UNCLOSED_COMMENT : COMMENT_TEXT '*'* ;

// Any other character becomes a token that no rule takes, so that only the parser reports errors.
STRAY : [\u00C2-\u00F4] [\u0080-\u00BF]+ | . ;

fragment COMMENT_TEXT : '/*' (~'*' | '*'+ ~[*/])* ;
fragment DIGITS       : [0-9]+ ;
// ASCII, then accented Latin and Greek in UTF-8.
fragment LETTER
  : [a-zA-Z]
  | '\u00C3' [\u0080-\u0096\u0098-\u00B6\u00B8-\u00BF]
  | '\u00CE' [\u0091-\u00BF]
  | '\u00CF' [\u0080-\u0089]
  ;
