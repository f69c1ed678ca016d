//! Arithmetic and rounding. Integers and decimals stay exact.

use std::mem::take;

use super::signature::{DECIMAL, FLOAT, Function, INTEGER, function};
use crate::formula::datum::{Datum, Outcome};
use crate::formula::decimal::{Decimal, Rounding};
use crate::formula::error::Failure;
use crate::formula::short::Operation::{Add, Multiply, Subtract};

pub const FUNCTIONS: &[Function] = &[
    function("+", &[INTEGER, INTEGER], INTEGER, |it| add(&it[0], &it[1])).quick(Add),
    function("+", &[DECIMAL, DECIMAL], DECIMAL, |it| add(&it[0], &it[1])).quick(Add),
    function("+", &[FLOAT, FLOAT], FLOAT, |it| add(&it[0], &it[1])),
    function("-", &[INTEGER, INTEGER], INTEGER, |it| {
        whole(it[0].integer().checked_sub(it[1].integer()))
    })
    .quick(Subtract),
    function("-", &[DECIMAL, DECIMAL], DECIMAL, |it| {
        exact(it[0].decimal().add(it[1].decimal().negated()))
    })
    .quick(Subtract),
    function("-", &[FLOAT, FLOAT], FLOAT, |it| float(it[0].float() - it[1].float(), it)),
    function("*", &[INTEGER, INTEGER], INTEGER, |it| {
        whole(it[0].integer().checked_mul(it[1].integer()))
    })
    .quick(Multiply),
    function("*", &[DECIMAL, DECIMAL], DECIMAL, |it| {
        exact(it[0].decimal().multiply(it[1].decimal()))
    })
    .quick(Multiply),
    function("*", &[FLOAT, FLOAT], FLOAT, |it| float(it[0].float() * it[1].float(), it)),
    function("/", &[DECIMAL, DECIMAL], DECIMAL, |it| exact(it[0].decimal().divide(divisor(it)?))),
    function("/", &[FLOAT, FLOAT], FLOAT, divide_floats),
    function("%", &[INTEGER, INTEGER], INTEGER, integer_remainder),
    function("%", &[DECIMAL, DECIMAL], DECIMAL, decimal_remainder),
    function("mod", &[INTEGER, INTEGER], INTEGER, integer_remainder),
    function("mod", &[DECIMAL, DECIMAL], DECIMAL, decimal_remainder),
    function("div", &[DECIMAL, DECIMAL], DECIMAL, whole_quotient),
    function("^", &[DECIMAL, INTEGER], DECIMAL, exact_power),
    function("^", &[FLOAT, FLOAT], FLOAT, float_power),
    function("power", &[DECIMAL, INTEGER], DECIMAL, exact_power),
    function("power", &[FLOAT, FLOAT], FLOAT, float_power),
    function("+", &[INTEGER], INTEGER, |it| Ok(take(&mut it[0]))),
    function("+", &[DECIMAL], DECIMAL, |it| Ok(take(&mut it[0]))),
    function("+", &[FLOAT], FLOAT, |it| Ok(take(&mut it[0]))),
    function("-", &[INTEGER], INTEGER, |it| whole(it[0].integer().checked_neg())),
    function("-", &[DECIMAL], DECIMAL, |it| Ok(Datum::Decimal(it[0].decimal().negated()))),
    function("-", &[FLOAT], FLOAT, |it| Ok(Datum::Float(-it[0].float()))),
    function("abs", &[INTEGER], INTEGER, |it| whole(it[0].integer().checked_abs())),
    function("abs", &[DECIMAL], DECIMAL, |it| Ok(Datum::Decimal(it[0].decimal().abs()))),
    function("abs", &[FLOAT], FLOAT, |it| Ok(Datum::Float(it[0].float().abs()))),
    function("sign", &[DECIMAL], INTEGER, |it| Ok(Datum::Integer(it[0].decimal().signum()))),
    function("sign", &[FLOAT], INTEGER, float_sign),
    function("round", &[DECIMAL, INTEGER], DECIMAL, |it| round(it, Rounding::Nearest)).optional(1),
    function("round", &[FLOAT], FLOAT, |it| Ok(Datum::Float(it[0].float().round_ties_even()))),
    function("round", &[FLOAT, INTEGER], DECIMAL, |it| round(it, Rounding::Nearest)),
    function("trunc", &[DECIMAL, INTEGER], DECIMAL, |it| round(it, Rounding::TowardZero))
        .optional(1),
    function("trunc", &[FLOAT], FLOAT, |it| Ok(Datum::Float(it[0].float().trunc()))),
    function("trunc", &[FLOAT, INTEGER], DECIMAL, |it| round(it, Rounding::TowardZero)),
    function("floor", &[DECIMAL], DECIMAL, |it| round(it, Rounding::Down)),
    function("floor", &[FLOAT], FLOAT, |it| Ok(Datum::Float(it[0].float().floor()))),
    function("ceil", &[DECIMAL], DECIMAL, |it| round(it, Rounding::Up)),
    function("ceil", &[FLOAT], FLOAT, |it| Ok(Datum::Float(it[0].float().ceil()))),
    function("ceiling", &[DECIMAL], DECIMAL, |it| round(it, Rounding::Up)),
    function("ceiling", &[FLOAT], FLOAT, |it| Ok(Datum::Float(it[0].float().ceil()))),
    function("trim_scale", &[DECIMAL], DECIMAL, |it| Ok(Datum::Decimal(it[0].decimal().trimmed()))),
    function("sqrt", &[FLOAT], FLOAT, |it| float(it[0].float().sqrt(), it)),
    function("exp", &[FLOAT], FLOAT, |it| float(it[0].float().exp(), it)),
    function("ln", &[FLOAT], FLOAT, |it| float(it[0].float().ln(), it)),
    function("log", &[FLOAT], FLOAT, |it| float(it[0].float().log10(), it)),
    function("pi", &[], FLOAT, |_| Ok(Datum::Float(std::f64::consts::PI))),
];

/// For two numbers or intervals of one type.
#[inline(always)]
pub fn add(one: &Datum, other: &Datum) -> Outcome<'static> {
    match one {
        Datum::Integer(own) => whole(own.checked_add(other.integer())),
        Datum::Decimal(own) => exact(own.add(other.decimal())),
        Datum::Float(own) => float(own + other.float(), &[one.borrowed(), other.borrowed()]),
        _ => {
            one.interval().add(other.interval()).map(Datum::Interval).ok_or_else(Failure::overflow)
        }
    }
}

#[inline(always)]
fn whole(result: Option<i64>) -> Outcome<'static> {
    result.map(Datum::Integer).ok_or_else(|| Failure::new("the result needs more than 64 bits"))
}

#[inline(always)]
fn exact(result: Option<Decimal>) -> Outcome<'static> {
    let too_long = || Failure::new("the result has over 38 digits; round() a part of it");
    result.map(Datum::Decimal).ok_or_else(too_long)
}

/// Only operands that are not finite themselves may give such a result.
fn float(result: f64, operands: &[Datum]) -> Outcome<'static> {
    if result.is_finite() || operands.iter().any(|operand| !operand.float().is_finite()) {
        return Ok(Datum::Float(result));
    }
    Err(Failure::new("the result is too large, or no real number"))
}

fn divisor(operands: &[Datum]) -> Result<Decimal, Failure> {
    let divisor = operands[1].decimal();
    if divisor.signum() == 0 { Err(Failure::division_by_zero()) } else { Ok(divisor) }
}

fn divide_floats<'a>(operands: &mut [Datum<'a>]) -> Outcome<'a> {
    if operands[1].float() == 0.0 {
        return Err(Failure::division_by_zero());
    }
    float(operands[0].float() / operands[1].float(), operands)
}

fn integer_remainder<'a>(operands: &mut [Datum<'a>]) -> Outcome<'a> {
    match operands[1].integer() {
        0 => Err(Failure::division_by_zero()),
        divisor => Ok(Datum::Integer(operands[0].integer().wrapping_rem(divisor))),
    }
}

fn decimal_remainder<'a>(operands: &mut [Datum<'a>]) -> Outcome<'a> {
    exact(operands[0].decimal().remainder(divisor(operands)?))
}

fn whole_quotient<'a>(operands: &mut [Datum<'a>]) -> Outcome<'a> {
    exact(operands[0].decimal().quotient(divisor(operands)?, 0, Rounding::TowardZero))
}

fn exact_power<'a>(operands: &mut [Datum<'a>]) -> Outcome<'a> {
    let (base, exponent) = (operands[0].decimal().trimmed(), operands[1].integer());
    let mut power = Decimal::from(1);
    // By squaring, from the exponent's highest bit.
    for bit in (0..u64::BITS - exponent.unsigned_abs().leading_zeros()).rev() {
        let factor = if exponent.unsigned_abs() >> bit & 1 == 1 { base } else { Decimal::from(1) };
        let Some(next) = power.multiply(power).and_then(|square| square.multiply(factor)) else {
            return Err(Failure::new("the power has over 38 digits; CAST the base AS float"));
        };
        power = next;
    }
    match exponent {
        0.. => Ok(Datum::Decimal(power)),
        _ if power.signum() == 0 => Err(Failure::division_by_zero()),
        _ => exact(Decimal::from(1).divide(power)),
    }
}

fn float_power<'a>(operands: &mut [Datum<'a>]) -> Outcome<'a> {
    float(operands[0].float().powf(operands[1].float()), operands)
}

fn float_sign<'a>(arguments: &mut [Datum<'a>]) -> Outcome<'a> {
    let value = arguments[0].float();
    Ok(Datum::Integer(i64::from(value > 0.0) - i64::from(value < 0.0)))
}

fn round(arguments: &[Datum], rounding: Rounding) -> Outcome<'static> {
    let number = match arguments[0] {
        Datum::Float(value) => Decimal::from_float(value),
        _ => Some(arguments[0].decimal()),
    };
    let places = arguments.get(1).map_or(0, Datum::integer);
    exact(number.and_then(|number| number.round(places, rounding)))
}
